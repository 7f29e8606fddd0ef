// Reading a sparse matrix by its columns.
#pragma once

#include "kiln/kernel/sparse/rows.hpp"

namespace kiln::kernel::sparse {

/// An entry, as its row and its place in that row.
struct Entry {
  int row, place;

  bool operator<(const Entry& other) const { return row != other.row ? row < other.row : place < other.place; }
};

/// Counts each column's entries, and with `starts` also lists them, in any order.
struct ListByColumn {
  Rows a;
  int* counts;
  const long* starts;
  Entry* entries;

  void operator()(long row) const {
    for (long k = a.starts[row]; k < a.starts[row + 1]; ++k) {
      const int column = a.columns[k], before = count_one(counts + column);
      if (starts == nullptr) continue;
      entries[starts[column] + before] = {static_cast<int>(row), static_cast<int>(k - a.starts[row])};
    }
  }
};

/// Moves the counts to `lengths`, and leaves zeros.
struct TakeCounts {
  int* counts;
  long* lengths;

  void operator()(long i) const {
    lengths[i] = counts[i];
    counts[i] = 0;
  }
};

struct TransposeEntries {
  Rows a;
  const Entry* entries;
  int* columns;
  double* values;

  void operator()(long k) const {
    const auto [row, place] = entries[k];
    columns[k] = row;
    const double* from = a.block(a.starts[row] + place);
    double* to = values + k * a.height * a.width;
    for (int r = 0; r < a.height; ++r) {
      for (int c = 0; c < a.width; ++c) to[c * a.height + r] = from[r * a.width + c];
    }
  }
};

}  // namespace kiln::kernel::sparse
