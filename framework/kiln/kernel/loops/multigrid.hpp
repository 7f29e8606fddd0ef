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

/// A sparse matrix's slices of this many rows are padded to one length and stored [entry][row].
constexpr int slice_rows = 32;

/// y = A x or y += A x. A call does some rows side by side: one on a GPU, whose warp does a slice, and a slice on a
/// CPU.
template <int Rows>
struct SparseProduct {
  bool adds;
  long rows;
  const long* slice_starts;
  const int* columns;
  const float *values, *x;
  float* y;

  void operator()(long group) const {
    const long row = group * Rows, start = slice_starts[row / slice_rows];
    const int length = static_cast<int>((slice_starts[row / slice_rows + 1] - start) / slice_rows);
    float totals[Rows] = {};
#if KILN_GPU
#pragma unroll(Rows == 1 ? 8 : 1)
#endif
    for (int k = 0; k < length; ++k) {
      const long first = start + long{k} * slice_rows + row % slice_rows;
      for (int r = 0; r < Rows; ++r) totals[r] += values[first + r] * x[columns[first + r]];
    }
    for (int r = 0; r < Rows && row + r < rows; ++r) y[row + r] = adds ? y[row + r] + totals[r] : totals[r];
  }
};

/// to[i] = from[places[i]], or zero where the place is negative.
struct Select {
  const int* places;
  const float* from;
  float* to;

  void operator()(long i) const { to[i] = places[i] < 0 ? 0 : from[places[i]]; }
};

/// Counts the entries that are not within a small and a large factor of their earlier values, and all entries.
struct CountChanges {
  static constexpr int sums = 3;
  double small, large;
  const double *earlier, *now;

  void operator()(long i, double* terms) const {
    const double ratio = now[i] == earlier[i] ? 1 : now[i] / earlier[i];
    terms[0] = ratio <= small && ratio * small >= 1 ? 0 : 1;
    terms[1] = ratio <= large && ratio * large >= 1 ? 0 : 1;
    terms[2] = 1;
  }
};

/// Counts the entries whose change, times its weight unless `weights` is null, is more than `most`.
struct CountDifferences {
  static constexpr int sums = 1;
  float most;
  const float *weights, *earlier, *now;

  void operator()(long i, double* terms) const {
    const float difference = (weights == nullptr ? 1 : weights[i]) * (now[i] - earlier[i]);
    terms[0] = difference <= most && difference >= -most ? 0 : 1;
  }
};

}  // namespace kiln::kernel
