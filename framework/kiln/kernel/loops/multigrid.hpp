// The loops of a multigrid cycle, which works in single precision.
#pragma once

#include "kiln/pointwise/target.hpp"

#if KILN_GPU
#include "kiln/kernel/entry.hpp"
#endif

namespace kiln::kernel {

/// d = momentum d - length inverse_diagonal defect, and x += d.
struct ChebyshevStep {
  enum Phase : int {
    from_zero,        ///< x and d are unset.
    from_correction,  ///< d holds a correction that x still lacks.
    continued,
  };
  Phase phase;
  float momentum, length;
  const float *inverse_diagonal, *defect;
  float *d, *x;

  void operator()(long i) const {
    const float z = inverse_diagonal[i] * defect[i];
    const float old_d = phase == from_zero ? 0 : d[i], old_x = phase == from_zero ? 0 : x[i];
    const float new_d = momentum * old_d - length * z;
    d[i] = new_d;
    x[i] = old_x + (phase == from_correction ? old_d + new_d : new_d);
  }
};

/// x += d and d *= momentum: all that is left of a step whose relaxation adds to d by itself. A call does a few
/// entries, since one would keep too few bytes under way on a GPU. The vectors are aligned.
struct ChebyshevCarry {
  static constexpr int width = 4;
  struct alignas(width * sizeof(float)) Entries {
    float at[width];
  };
  long size;
  bool is_x_unset;
  float momentum;
  float *d, *x;

  void operator()(long group) const {
    const long first = group * width;
    if (first + width > size) {
      for (long i = first; i < size; ++i) carry(d[i], x[i]);
      return;
    }
    auto *all_d = reinterpret_cast<Entries*>(d + first), *all_x = reinterpret_cast<Entries*>(x + first);
    Entries new_d = *all_d, new_x = is_x_unset ? Entries{} : *all_x;
    for (int k = 0; k < width; ++k) carry(new_d.at[k], new_x.at[k]);
    *all_x = new_x;
    if (momentum != 1) *all_d = new_d;
  }

  void carry(float& change, float& sum) const {
    sum = is_x_unset ? change : sum + change;
    change *= momentum;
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

/// The same for a GPU, if there are too few rows to keep it busy. `sharers` threads of a warp take turns along a row,
/// and the count of calls includes the rows that pad the last slice.
struct SharedRowProduct {
  SparseProduct<1> a;
  int sharers;

  void operator()([[maybe_unused]] long thread) const {
#if KILN_GPU
    // Neighbouring threads have neighbouring rows, whose entries lie side by side.
    const int lane = thread % 32, rows_in_warp = 32 / sharers;
    const long row = thread / 32 * rows_in_warp + lane % rows_in_warp, end = a.slice_starts[row / slice_rows + 1];
    const bool is_first = lane < rows_in_warp && row < a.rows;
    float total = a.adds && is_first ? a.y[row] : 0;
    long place = a.slice_starts[row / slice_rows] + lane / rows_in_warp * slice_rows + row % slice_rows;
    constexpr int under_way = 8;
    for (const int step = sharers * slice_rows; place < end; place += under_way * step) {
      float values[under_way];
      int columns[under_way];
      KILN_UNROLL for (int k = 0; k < under_way; ++k) {
        const bool is_in_row = place + k * step < end;
        values[k] = is_in_row ? a.values[place + k * step] : 0;
        columns[k] = is_in_row ? a.columns[place + k * step] : -1;
      }
      KILN_UNROLL for (int k = 0; k < under_way; ++k) total += values[k] * (columns[k] < 0 ? 0 : a.x[columns[k]]);
    }
    for (int distance = 16; distance >= rows_in_warp; distance /= 2) total += __shfl_down_sync(~0U, total, distance);
    if (is_first) a.y[row] = total;
#endif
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
