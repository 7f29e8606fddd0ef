#pragma once

#include <string>

#include "kiln/linalg/linear_operator.hpp"

namespace kiln::solvers {

/// An approximate inverse of a Jacobian, which a Solver keeps in step with it. Derive from it for one of your own, and
/// hand that over through Options::make_preconditioner. Everything here is collective.
///
/// For reproducible runs to be resumed with the same bits, what it does may depend only on the Jacobian's values at the
/// last `rebuild` and at the last `update`.
class PreconditionerBase : public LinearOperator {
 public:
  /// y = approximately J⁻¹ x. The solver sets y to zero at fixed unknowns afterwards.
  void apply(const Vector& x, Vector& y) const override = 0;
  void apply_add(const Vector& x, Vector& y) const override {
    Vector product = like(x);
    apply(x, product);
    axpby(1, product, 1, y);
  }

  /// Sets up from the Jacobian's present values, keeping nothing. It is called before the first apply.
  virtual void rebuild() = 0;
  /// Follows a change of those values, and may keep what was costly to build.
  virtual void update() { rebuild(); }
  /// Whether `update` would now keep nothing.
  virtual bool is_due_for_rebuild() { return true; }

  /// For the log, after "CG with".
  virtual std::string name() const = 0;
};

}  // namespace kiln::solvers
