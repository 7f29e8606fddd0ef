// Host memory, set-up loops and profiling regions, by Kokkos. Its headers stay behind this one.
#pragma once

#include <functional>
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

/// Calls body(begin, end) on pieces of [0, count), on the threads that Kokkos has. The body must not throw.
void for_ranges(const std::string& label, Size count, const std::function<void(Size, Size)>& body);

/// Calls body(i) for i in [0, count), in any order.
template <class Body>
void parallel_for(const std::string& label, Size count, const Body& body) {
  for_ranges(label, count, [&](Size begin, Size end) {
    for (Size i = begin; i < end; ++i) body(i);
  });
}

}  // namespace kiln::internal
