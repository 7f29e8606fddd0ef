#pragma once

#include <optional>

#include "kiln/kernel/loops/fields.hpp"
#include "kiln/linalg/linear_operator.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

/// Fields differ in their units, so their entries can be compared only once these factors have scaled the residual,
/// and their inverses the unknowns. A factor is about the root of the inverse diagonal.
struct Equilibration {
  explicit Equilibration(const Vector& inverse_diagonal)
      : factors(like(inverse_diagonal, "scales of fields")), inverses(like(factors, "scales of fields")) {
    for_each(factors.runtime(), factors.size(), kernel::Equilibrate{in(inverse_diagonal), out(factors), out(inverses)});
  }

  Vector factors, inverses;
};

/// An operator between two diagonal matrices, either of which may be null. It keeps only references.
class ScaledOperator : public LinearOperator {
 public:
  ScaledOperator(const Vector* after, const LinearOperator& a, const Vector* before)
      : after_(after), a_(a), before_(before) {
    if (before != nullptr) scaled_ = like(*before, "scaled vector");
  }

  void apply(const Vector& x, Vector& y) const override {
    if (scaled_) multiply(*before_, x, *scaled_);
    a_.apply(scaled_ ? *scaled_ : x, y);
    if (after_ != nullptr) multiply(*after_, y, y);
  }

  void apply_add(const Vector& x, Vector& y) const override {
    Vector product = like(y, "scaled vector");
    apply(x, product);
    axpby(1, product, 1, y);
  }

 private:
  const Vector* after_;
  const LinearOperator& a_;
  const Vector* before_;
  mutable std::optional<Vector> scaled_;
};

}  // namespace kiln::internal
