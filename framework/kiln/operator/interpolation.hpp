#pragma once

#include <memory>

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

/// Evaluates a function of one space at the nodes of another on the same mesh. Everything here is collective.
class Interpolation : public LinearOperator, public FloatLinearOperator {
 public:
  Interpolation(const Space& from, const Space& to);

  using FloatLinearOperator::apply;
  using LinearOperator::apply;
  void apply_add(const Vector& x, Vector& y) const override;
  void apply_add(const FloatVector& x, FloatVector& y) const override;

  /// y += Iᵀ x, with x in the space `to` and y in `from`.
  void apply_transpose_add(const Vector& x, Vector& y) const;
  void apply_transpose_add(const FloatVector& x, FloatVector& y) const;

  /// Internal: what applying it and its transpose in single precision compiles.
  std::vector<Source> float_sources() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kiln
