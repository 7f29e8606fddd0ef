#include "kiln/runtime/transport/gpu_aware_mpi.hpp"

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace kiln::internal {

std::optional<bool> mpi_claims_gpu_support() {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_CUDA_AWARE_SUPPORT && MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH 3.4 fails an assertion in MPIX_Query_cuda_support.
  int is_supported = 0;
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported);
  return is_supported != 0;
#else
  return {};
#endif
}

}  // namespace kiln::internal
