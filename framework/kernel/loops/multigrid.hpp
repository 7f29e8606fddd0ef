// The loops of a multigrid cycle, which works in single precision.
#pragma once

#include "kiln/pointwise/target.hpp"

namespace kiln::kernel {

/// d = momentum d - length B defect, and x += d. B defect is either inverse_diagonal * defect, or was left in
/// `relaxed`, which is then cleared for the next time.
struct ChebyshevStep {
  enum Phase : int {
    from_zero,        ///< x and d are unset.
    from_correction,  ///< d holds a correction that x still lacks.
    continued,
  };
  Phase phase;
  float momentum, length;
  const float *inverse_diagonal, *defect;
  float *relaxed, *d, *x;

  void operator()(long i) const {
    const float z = relaxed ? relaxed[i] : inverse_diagonal[i] * defect[i];
    const float old_d = phase == from_zero ? 0 : d[i], old_x = phase == from_zero ? 0 : x[i];
    const float new_d = momentum * old_d - length * z;
    d[i] = new_d;
    x[i] = old_x + (phase == from_correction ? old_d + new_d : new_d);
    if (relaxed) relaxed[i] = 0;
  }
};

/// y = A x or y += A x. Slices of 32 rows are padded to one length and stored [entry][row], so that a warp's loads
/// join.
struct SparseProduct {
  static constexpr int slice = 32;
  bool adds;
  const long* slice_starts;
  const int* columns;
  const float *values, *x;
  float* y;

  void operator()(long row) const {
    const long first = slice_starts[row / slice];
    const int length = static_cast<int>((slice_starts[row / slice + 1] - first) / slice);
    const long mine = first + row % slice;
    float total = adds ? y[row] : 0;
#if KILN_GPU
#pragma unroll 8
#endif
    for (int k = 0; k < length; ++k) total += values[mine + long{k} * slice] * x[columns[mine + long{k} * slice]];
    y[row] = total;
  }
};

/// to[i] = from[places[i]], or zero where the place is negative.
struct Select {
  const int* places;
  const float* from;
  float* to;

  void operator()(long i) const { to[i] = places[i] < 0 ? 0 : from[places[i]]; }
};

/// Counts the entries that are not within a factor of their earlier values.
struct CountChanges {
  static constexpr int sums = 1;
  double factor;
  const double *earlier, *now;

  void operator()(long i, double* terms) const {
    const double ratio = now[i] / earlier[i];
    terms[0] = ratio <= factor && ratio * factor >= 1 ? 0 : 1;
  }
};

}  // namespace kiln::kernel
