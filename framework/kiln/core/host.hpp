// Host memory and profiling regions, by Kokkos. Its headers stay behind this one.
#pragma once

#include <memory>
#include <string>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// Starts Kokkos unless it runs already. Kokkos cannot start twice, so Kiln finalises its own only at exit.
void start_kokkos();

/// Uninitialised memory, aligned for SIMD, that Kokkos Tools see under the label. Null if there is not enough.
std::shared_ptr<void> allocate_host(Size bytes, const std::string& label);

void push_profiling_region(const std::string& name);
void pop_profiling_region();

}  // namespace kiln::internal
