// Summing element matrices into a sparse one. Each row is summed by one iteration, so every run gives the same bits.
#pragma once

#include "kiln/kernel/sparse/transpose.hpp"

namespace kiln::kernel::sparse {

/// Adds the matrices of a batch of items. There is an iteration for each node of each item, and of those that share a
/// row, the first does all the work.
struct AddElementMatrices {
  Rows item_nodes;
  int nodes_per_item, first_item, items;
  /// Where each node appears among all items, in ascending order.
  const long* use_starts;
  const Entry* uses;
  /// [column component][column node][item of the batch][row component][row node], with the items interleaved.
  const double* matrices;
  long column_stride;
  int interleave;
  BlockRows<double> matrix;  ///< Its columns ascend in each row.

  void operator()(long i) const {
    const auto number = static_cast<int>(i);
    const Entry own{first_item + number % items, number / items};
    const long row = item_nodes.columns[item_nodes.starts[own.row] + own.place], end = use_starts[row + 1];
    long use = use_starts[row];
    while (uses[use].row < first_item) ++use;
    if (uses[use] < own) return;
    for (; use < end && uses[use].row < first_item + items; ++use) add(row, uses[use].row, uses[use].place);
  }

  void add(long row, int item, int node) const {
    const int size = matrix.height, lane = (item - first_item) % interleave;
    const long row_step = long{nodes_per_item} * interleave, column_step = nodes_per_item * column_stride;
    const double* from =
        matrices + long{item - first_item - lane} * size * nodes_per_item + long{node} * interleave + lane;
    const int* nodes = item_nodes.columns + item_nodes.starts[item];
    for (int other = 0; other < nodes_per_item; ++other, from += column_stride) {
      double* block = matrix.block(entry_of(row, nodes[other]));
      if (size == 1) {
        *block += *from;
        continue;
      }
      for (int r = 0; r < size; ++r) {
        for (int c = 0; c < size; ++c) block[r * size + c] += from[c * column_step + r * row_step];
      }
    }
  }

  long entry_of(long row, int column) const {
    constexpr long few = 32;
    long first = matrix.starts[row], length = matrix.starts[row + 1] - first;
    for (; length > few; length -= length / 2) first += matrix.columns[first + length / 2] <= column ? length / 2 : 0;
    // Among a few, counting is quicker than halving.
    int before = 0;
    for (long k = first; k < first + length; ++k) before += matrix.columns[k] < column ? 1 : 0;
    return first + before;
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
