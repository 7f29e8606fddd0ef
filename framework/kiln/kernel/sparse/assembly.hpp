// Summing element matrices into a sparse one. Each row is summed by one iteration, so every run gives the same bits.
#pragma once

#include "kiln/kernel/sparse/transpose.hpp"

namespace kiln::kernel::sparse {

/// Adds the columns of one of each item's nodes.
struct AddElementColumns {
  Rows item_nodes;
  int nodes_per_item, column_node;
  /// Where each node appears among the items.
  const long* use_starts;
  const Entry* uses;
  /// [column component][item][row component][row node], with the items interleaved.
  const double* columns;
  long column_stride;
  int interleave;
  BlockRows<double> matrix;  ///< Its columns ascend in each row.

  void operator()(long row) const {
    const int size = matrix.height;
    for (long use = use_starts[row]; use < use_starts[row + 1]; ++use) {
      const auto [item, node] = uses[use];
      double* block = matrix.block(entry_of(row, item_nodes.columns[item_nodes.starts[item] + column_node]));
      const int lane = item % interleave;
      const double* from = columns + long{item - lane} * size * nodes_per_item + long{node} * interleave + lane;
      for (int r = 0; r < size; ++r) {
        for (int c = 0; c < size; ++c)
          block[r * size + c] += from[c * column_stride + long{r} * nodes_per_item * interleave];
      }
    }
  }

  long entry_of(long row, int column) const {
    long first = matrix.starts[row];
    for (long length = matrix.starts[row + 1] - first; length > 1; length -= length / 2) {
      first += matrix.columns[first + length / 2] <= column ? length / 2 : 0;
    }
    return first;
  }
};

/// Zeroes the rows and columns of unknowns whose `sources` are negative, and values that are not finite.
struct ClearUnknowns {
  const int* sources;
  BlockRows<double> matrix;

  void operator()(long row) const {
    const int size = matrix.height;
    for (long k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k) {
      for (int r = 0; r < size; ++r) {
        for (int c = 0; c < size; ++c) {
          double& value = matrix.line(k, r)[c];
          const bool is_finite = value * 0 == 0;
          if (!is_finite || sources[row * size + r] < 0 || sources[long{matrix.columns[k]} * size + c] < 0) value = 0;
        }
      }
    }
  }
};

}  // namespace kiln::kernel::sparse
