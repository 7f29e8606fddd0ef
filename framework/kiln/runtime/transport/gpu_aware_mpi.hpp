#pragma once

#include <optional>

namespace kiln::internal {

/// Whether MPI says that it takes pointers to GPU memory. Nothing if it has no way to say.
std::optional<bool> mpi_claims_gpu_support();

}  // namespace kiln::internal
