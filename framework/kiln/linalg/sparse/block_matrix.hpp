// Sparse matrices on one rank's device. Nothing here is collective, but the first call must follow
// prepare_sparse_loops. Each result has the same bits in every run.
#pragma once

#include "kiln/kernel/sparse/transpose.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

namespace sparse = kernel::sparse;

/// Compressed rows of dense blocks. Rows and columns count blocks. With blocks of no size it is only a pattern.
struct BlockMatrix {
  Size rows = 0, columns = 0;
  int height = 1, width = 1;
  Array<Size> starts;
  Array<Index> indices;
  Array<double> values;

  Size entries() const { return indices.size(); }
  Size bytes() const { return entries() * Size{sizeof(Index)} + values.size() * Size{sizeof(double)}; }
  BlockMatrix share() const { return {rows, columns, height, width, starts.share(), indices.share(), values.share()}; }
  sparse::Rows read() const { return {in(starts), in(indices), in(values), height, width}; }
  sparse::BlockRows<double> modify() { return {in(starts), in(indices), inout(values), height, width}; }
};

/// An array on the device whose bytes are all zero.
template <class T>
Array<T> zeros(const Runtime& runtime, Size size) {
  Array<T> array(runtime.device(), size, "sparse matrix");
  array.zero();
  return array;
}

/// Replaces each count by the sum of those before it, and returns the last of these sums.
Size running_sums(const Runtime& runtime, Array<Size>& counts);

/// Turns the lengths in `starts` into starts, and allocates the entries.
void allocate_entries(const Runtime& runtime, BlockMatrix& matrix);

/// Fills a matrix that has only its sizes. See sparse::WriteRows.
template <class Rule>
BlockMatrix matrix_by(const Runtime& runtime, BlockMatrix matrix, const Rule& rule) {
  matrix.starts = zeros<Size>(runtime, matrix.rows + 1);
  for_each(runtime, matrix.rows, sparse::WriteRows<Rule>{rule, inout(matrix.starts)});
  allocate_entries(runtime, matrix);
  if (matrix.entries() == 0) return matrix;
  for_each(runtime, matrix.rows,
           sparse::WriteRows<Rule>{rule, inout(matrix.starts), out(matrix.indices), out(matrix.values)});
  return matrix;
}

/// The entries of each column, from top to bottom.
struct ByColumn {
  ByColumn(const Runtime& runtime, const BlockMatrix& matrix);

  Array<Size> starts;
  Array<sparse::Entry> entries;
};

BlockMatrix transposed(const Runtime& runtime, const BlockMatrix& matrix, const ByColumn& by_column);
inline BlockMatrix transposed(const Runtime& runtime, const BlockMatrix& matrix) {
  return transposed(runtime, matrix, {runtime, matrix});
}

/// The columns of its rows are in no order.
BlockMatrix product(const Runtime& runtime, const BlockMatrix& a, const BlockMatrix& b);

}  // namespace kiln::internal
