#include "kiln/solvers/algebraic/local_matrix.hpp"

#include <Eigen/SparseCore>
#include <algorithm>

#include "kiln/kernel/loops/multigrid.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

namespace {

using EigenMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, Index>;

}  // namespace

std::vector<double> LocalMatrix::diagonal() const {
  std::vector<double> entries(rows());
  for (Index row = 0; row < rows(); ++row) {
    for (Size k = row_starts[row]; k < row_starts[row + 1]; ++k) entries[row] += columns[k] == row ? values[k] : 0;
  }
  return entries;
}

LocalMatrix LocalMatrix::transposed() const {
  const std::vector<Index> starts(row_starts.begin(), row_starts.end());
  const Eigen::Map<const EigenMatrix> view(rows(), width, std::ssize(values), starts.data(), columns.data(),
                                           values.data());
  const EigenMatrix result = view.transpose();
  return {rows(),
          {result.outerIndexPtr(), result.outerIndexPtr() + width + 1},
          {result.innerIndexPtr(), result.innerIndexPtr() + result.nonZeros()},
          {result.valuePtr(), result.valuePtr() + result.nonZeros()}};
}

std::vector<double> LocalMatrix::dense() const {
  std::vector<double> entries(Size{rows()} * width);
  for (Size row = 0; row < rows(); ++row) {
    for (Size k = row_starts[row]; k < row_starts[row + 1]; ++k) entries[row * width + columns[k]] = values[k];
  }
  return entries;
}

LocalMatrix LocalMatrix::from_dense(const std::vector<double>& square, Index size) {
  LocalMatrix result{.width = size, .values = square};
  for (Size row = 0; row < size; ++row) {
    for (Index column = 0; column < size; ++column) result.columns.push_back(column);
    result.row_starts.push_back((row + 1) * size);
  }
  return result;
}

DeviceMatrix::DeviceMatrix(const Device& device, const LocalMatrix& matrix) : rows_(matrix.rows()) {
  constexpr Size slice = kernel::slice_rows;
  const auto length = [&](Size row) { return matrix.row_starts[row + 1] - matrix.row_starts[row]; };
  std::vector<Size> starts = {0};
  for (Size first = 0; first < rows_; first += slice) {
    Size longest = 0;
    for (Size row = first; row < std::min(first + slice, rows_); ++row) longest = std::max(longest, length(row));
    starts.push_back(starts.back() + longest * slice);
  }
  std::vector<Index> columns(starts.back());
  std::vector<float> values(starts.back());
  for (Size row = 0; row < rows_; ++row) {
    for (Size k = 0; k < length(row); ++k) {
      const Size place = starts[row / slice] + k * slice + row % slice;
      columns[place] = matrix.columns[matrix.row_starts[row] + k];
      values[place] = static_cast<float>(matrix.values[matrix.row_starts[row] + k]);
    }
  }
  slice_starts_ = Array<Size>(device, starts, "coarse matrix");
  columns_ = Array<Index>(device, columns, "coarse matrix");
  values_ = Array<float>(device, values, "coarse matrix");
}

void DeviceMatrix::apply(const FloatVector& x, FloatVector& y) const { multiply(false, x, out(y)); }

void DeviceMatrix::apply_add(const FloatVector& x, FloatVector& y) const { multiply(true, x, inout(y)); }

void DeviceMatrix::multiply(bool adds, const FloatVector& x, float* y) const {
  const auto run = [&]<int Rows>() {
    for_each(x.runtime(), divide_up(rows_, Rows),
             kernel::SparseProduct<Rows>{adds, rows_, in(slice_starts_), in(columns_), in(values_), in(x), y});
  };
  x.runtime().device().is_gpu() ? run.operator()<1>() : run.operator()<kernel::slice_rows>();
}

}  // namespace kiln::internal
