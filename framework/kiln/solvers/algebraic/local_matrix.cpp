#include "kiln/solvers/algebraic/local_matrix.hpp"

namespace kiln::internal {

std::vector<double> LocalMatrix::diagonal() const {
  std::vector<double> entries(rows());
  for (Index row = 0; row < rows(); ++row) {
    for (Size k = row_starts[row]; k < row_starts[row + 1]; ++k) entries[row] += columns[k] == row ? values[k] : 0;
  }
  return entries;
}

BlockMatrix LocalMatrix::on(const Device& device) const {
  const std::string label = "coarse matrix";
  return {rows(), width, 1, 1, {device, row_starts, label}, {device, columns, label}, {device, values, label}};
}

}  // namespace kiln::internal
