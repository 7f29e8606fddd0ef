#include "kiln/linalg/sparse/sliced_matrix.hpp"

#include <algorithm>

#include "kiln/kernel/sparse/levels.hpp"

namespace kiln::internal {
namespace {

/// A thread that has a long row to itself waits for one load after another, so a small matrix spreads its rows out.
int sharers_of_row(Size rows, Size entries) {
  constexpr Size threads_that_fill_a_gpu = 150'000, least_share = 2, warp_threads = GpuLimits().warp_threads;
  int sharers = 1;
  while (rows > 0 && sharers < warp_threads &&
         2 * rows * sharers <= std::min(threads_that_fill_a_gpu, entries / least_share))
    sharers *= 2;
  return sharers;
}

}  // namespace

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
  const Runtime& runtime = x.runtime();
  const auto product = [&]<int Rows>() {
    return kernel::SparseProduct<Rows>{adds, rows_, in(slice_starts_), in(columns_), in(values_), in(x), y};
  };
  const Size slices = slice_starts_.size() - 1;
  if (!runtime.device().is_gpu()) return for_each(runtime, slices, product.operator()<kernel::slice_rows>());
  const int sharers = sharers_of_row(slices * kernel::slice_rows, values_.size());
  if (sharers == 1) return for_each(runtime, rows_, product.operator()<1>());
  for_each(runtime, slices * kernel::slice_rows * sharers, kernel::SharedRowProduct{product.operator()<1>(), sharers});
}

}  // namespace kiln::internal
