// Matrices that one rank holds whole.
#pragma once

#include <vector>

#include "kiln/linalg/linear_operator.hpp"

namespace kiln::internal {

/// Compressed rows, on the host.
struct LocalMatrix {
  Index width = 0;
  std::vector<Size> row_starts = {0};
  std::vector<Index> columns;
  std::vector<double> values;

  Index rows() const { return static_cast<Index>(row_starts.size()) - 1; }
  std::vector<double> diagonal() const;
  LocalMatrix transposed() const;
  /// [row][column]
  std::vector<double> dense() const;
  static LocalMatrix from_dense(const std::vector<double>& square, Index size);
};

/// The same in single precision, on the device. Applying it is not collective.
class DeviceMatrix : public FloatLinearOperator {
 public:
  DeviceMatrix(const Device& device, const LocalMatrix& matrix);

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
