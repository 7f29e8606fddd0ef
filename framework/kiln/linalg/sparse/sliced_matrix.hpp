#pragma once

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/linalg/sparse/block_matrix.hpp"

namespace kiln::internal {

/// A matrix in single precision, laid out to be applied quickly: see kernel::SparseProduct. Nothing here is collective.
class SlicedMatrix : public FloatLinearOperator {
 public:
  SlicedMatrix(const Runtime& runtime, const BlockMatrix& matrix);

  void apply(const FloatVector& x, FloatVector& y) const override;
  void apply_add(const FloatVector& x, FloatVector& y) const override;

 private:
  void multiply(bool adds, const FloatVector& x, float* y) const;

  Size rows_;
  Array<Size> slice_starts_;
  Array<Index> columns_;
  Array<float> values_;
};

}  // namespace kiln::internal
