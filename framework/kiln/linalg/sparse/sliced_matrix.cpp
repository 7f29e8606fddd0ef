#include "kiln/linalg/sparse/sliced_matrix.hpp"

#include "kiln/kernel/sparse/levels.hpp"

namespace kiln::internal {

SlicedMatrix::SlicedMatrix(const Runtime& runtime, const BlockMatrix& matrix)
    : rows_(matrix.rows * matrix.height),
      slice_starts_(zeros<Size>(runtime, divide_up(rows_, kernel::slice_rows) + 1)) {
  for_each(runtime, slice_starts_.size() - 1, sparse::SliceSizes{matrix.read(), rows_, inout(slice_starts_)});
  const Size entries = running_sums(runtime, slice_starts_);
  columns_ = zeros<Index>(runtime, entries);
  values_ = zeros<float>(runtime, entries);
  for_each(runtime, rows_, sparse::FillSlices{matrix.read(), in(slice_starts_), inout(columns_), inout(values_)});
}

void SlicedMatrix::apply(const FloatVector& x, FloatVector& y) const { multiply(false, x, out(y)); }

void SlicedMatrix::apply_add(const FloatVector& x, FloatVector& y) const { multiply(true, x, inout(y)); }

void SlicedMatrix::multiply(bool adds, const FloatVector& x, float* y) const {
  const auto run = [&]<int Rows>() {
    for_each(x.runtime(), divide_up(rows_, Rows),
             kernel::SparseProduct<Rows>{adds, rows_, in(slice_starts_), in(columns_), in(values_), in(x), y});
  };
  x.runtime().device().is_gpu() ? run.operator()<1>() : run.operator()<kernel::slice_rows>();
}

}  // namespace kiln::internal
