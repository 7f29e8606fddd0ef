#pragma once

#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// What all ranks' devices reach together on the simplest kernels, in double precision.
struct Peaks {
  double bytes_per_second = 0;  ///< For z = a x + b y, on vectors beyond the caches.
  double flops_per_second = 0;  ///< For independent chains of multiply-adds in registers.
};

/// Collective.
Peaks measure_peaks(const Runtime& runtime);

}  // namespace kiln::internal
