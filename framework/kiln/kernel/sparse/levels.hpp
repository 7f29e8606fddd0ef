// What a V-cycle needs of each level of an algebraic hierarchy. Here an iteration is a row of numbers, not of blocks.
#pragma once

#include "kiln/kernel/loops/multigrid.hpp"
#include "kiln/kernel/sparse/rows.hpp"

namespace kiln::kernel::sparse {

struct Diagonal {
  Rows a;
  double* diagonal;

  void operator()(long row) const {
    const long node = row / a.height, entry = a.find(node, node);
    const int r = static_cast<int>(row % a.height);
    diagonal[row] = entry < 0 ? 0 : a.line(entry, r)[r];
  }
};

/// The diagonal in another order, with 1 where the place is negative.
struct SelectDiagonal {
  const int* places;
  const double* from;
  double* to;

  void operator()(long i) const { to[i] = places[i] < 0 ? 1 : from[places[i]]; }
};

/// Zeroes a coarse diagonal entry that is only round-off, as where one coarse node holds all of a floating body.
struct DropRoundOff {
  Rows restriction;
  const double* fine_diagonal;
  double* diagonal;

  void operator()(long row) const {
    const long node = row / restriction.height;
    double uncancelled = 0;
    for (long k = restriction.starts[node]; k < restriction.starts[node + 1]; ++k) {
      const double* weights = restriction.line(k, static_cast<int>(row % restriction.height));
      const double* fine = fine_diagonal + long{restriction.columns[k]} * restriction.width;
      for (int c = 0; c < restriction.width; ++c) uncancelled += weights[c] * weights[c] * fabs(fine[c]);
    }
    if (fabs(diagonal[row]) < 1e-14 * uncancelled) diagonal[row] = 0;
  }
};

/// The factors that scale a matrix to a unit diagonal. An unknown with no diagonal gets 0, and is left alone.
struct UnitScales {
  const double* diagonal;
  double* scales;

  void operator()(long row) const { scales[row] = diagonal[row] == 0 ? 0 : 1 / sqrt(fabs(diagonal[row])); }
};

/// Divided by its rows' absolute sums, a matrix has no eigenvalue above 1. Taking the sums of the matrix scaled to a
/// unit diagonal makes the units of the unknowns irrelevant.
struct InverseRowSums {
  Rows a;
  const double* scales;
  float* inverse;

  void operator()(long row) const {
    const long node = row / a.height;
    double total = 0;
    for (long k = a.starts[node]; k < a.starts[node + 1]; ++k) {
      const double* line = a.line(k, static_cast<int>(row % a.height));
      for (int c = 0; c < a.width; ++c) total += fabs(line[c]) * scales[long{a.columns[k]} * a.width + c];
    }
    inverse[row] = static_cast<float>(total == 0 ? 0 : scales[row] / total);
  }
};

/// The padded size of each slice of rows, as SparseProduct reads them.
struct SliceSizes {
  Rows a;
  long rows;
  long* sizes;

  void operator()(long slice) const {
    long longest = 0;
    for (long row = slice * slice_rows; row < rows && row < (slice + 1) * slice_rows; ++row) {
      const long length = a.starts[row / a.height + 1] - a.starts[row / a.height];
      if (length > longest) longest = length;
    }
    sizes[slice] = longest * a.width * slice_rows;
  }
};

struct FillSlices {
  Rows a;
  const long* slice_starts;
  int* columns;
  float* values;

  void operator()(long row) const {
    const long node = row / a.height;
    long place = slice_starts[row / slice_rows] + row % slice_rows;
    for (long k = a.starts[node]; k < a.starts[node + 1]; ++k) {
      const double* line = a.line(k, static_cast<int>(row % a.height));
      for (int c = 0; c < a.width; ++c, place += slice_rows) {
        columns[place] = a.columns[k] * a.width + c;
        values[place] = static_cast<float>(line[c]);
      }
    }
  }
};

/// A start for Lanczos' method that is the same in every run, and the inverse of the diagonal.
struct StartLanczos {
  Ids ids;
  int per_node;
  const double* diagonal;
  float *start, *inverse;

  void operator()(long row) const {
    const double random =
        static_cast<double>(scrambled(ids[row / per_node] * per_node + row % per_node) >> 8) / (1 << 23) - 1;
    start[row] = static_cast<float>(random * sqrt(fabs(diagonal[row])));
    inverse[row] = static_cast<float>(diagonal[row] == 0 ? 0 : 1 / fabs(diagonal[row]));
  }
};

/// Each iteration sums the products of every `parts`-th pair.
struct PartialDots {
  long count, parts;
  const float *x, *y;
  double* sums;

  void operator()(long part) const {
    double sum = 0;
    for (long i = part; i < count; i += parts) sum += static_cast<double>(x[i]) * y[i];
    sums[part] = sum;
  }
};

/// A rule for the same matrix with blocks of one number, and without its zeros.
struct SplitBlocks {
  Rows a;

  void operator()(long row, RowWriter& writer) const {
    const long node = row / a.height;
    for (long k = a.starts[node]; k < a.starts[node + 1]; ++k) {
      const double* line = a.line(k, static_cast<int>(row % a.height));
      for (int c = 0; c < a.width; ++c) {
        if (line[c] != 0) writer.add(long{a.columns[k]} * a.width + c, line[c]);
      }
    }
  }
};

}  // namespace kiln::kernel::sparse
