// Dense matrices, [row][column] by global id and the same on every rank, as references for assembly.
#pragma once

#include <algorithm>

#include "tests/operator/fixtures.hpp"

namespace kiln::testing {

template <class Applied>
std::vector<double> by_unit_vectors(const Applied& map, const Space& rows, const Space& columns) {
  const Size width = columns.global_size();
  std::vector<double> dense(rows.global_size() * width);
  Vector y = rows.vector();
  for (Size column = 0; column < width; ++column) {
    map.apply(vector_of(columns, [&](GlobalIndex id) { return id == column ? 1 : 0; }), y);
    const std::span<const double> values = y.read();
    for (Size i = 0; i < rows.size(); ++i) dense[unknown_id(rows, i) * width + column] = values[i];
  }
  rows.runtime().communicator().reduce(std::span(dense), MPI_SUM);
  return dense;
}

inline std::vector<double> dense_of(const SparseMatrix& matrix, const Communicator& ranks) {
  std::vector<double> dense(matrix.global_rows * matrix.global_columns);
  for (std::size_t row = 0; row < matrix.row_ids.size(); ++row) {
    for (Size k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
      EXPECT_TRUE(k == matrix.row_starts[row] || matrix.columns[k - 1] < matrix.columns[k]) << "columns must ascend";
      dense[matrix.row_ids[row] * matrix.global_columns + matrix.columns[k]] = matrix.values[k];
    }
  }
  ranks.reduce(std::span(dense), MPI_SUM);
  return dense;
}

}  // namespace kiln::testing
