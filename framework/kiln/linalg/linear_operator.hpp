#pragma once

#include "kiln/linalg/vector.hpp"

namespace kiln {

/// A linear map between distributed vectors. Applying it is collective, and x and y must be different vectors.
template <class T>
class BasicLinearOperator {
 public:
  virtual ~BasicLinearOperator() = default;

  /// y = A x
  virtual void apply(const BasicVector<T>& x, BasicVector<T>& y) const {
    y.zero();
    apply_add(x, y);
  }

  /// y += A x. Solvers prefer it, because they can clear y in a pass that they make anyway.
  virtual void apply_add(const BasicVector<T>& x, BasicVector<T>& y) const = 0;
};

using LinearOperator = BasicLinearOperator<double>;
using FloatLinearOperator = BasicLinearOperator<float>;

}  // namespace kiln
