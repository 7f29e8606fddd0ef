// The V-cycle, which is the same for matrix-free and algebraic levels.
#pragma once

#include <memory>
#include <optional>

#include "kiln/kernel/loops/multigrid.hpp"
#include "kiln/linalg/linear_operator.hpp"

namespace kiln::internal {

/// An approximate solver for one level of a hierarchy, with those below it.
class Cycle {
 public:
  virtual ~Cycle() = default;

  /// Sets x so that defect + A x is small, and uses up the defect. With this sign, apply_add keeps a defect up to date.
  virtual void cancel(FloatVector& defect, FloatVector& x) = 0;

  /// Whether it only queues work on the device, so that it can be recorded.
  virtual bool only_queues() const = 0;
};

using SharedOperator = std::shared_ptr<const FloatLinearOperator>;

/// A Chebyshev polynomial in B A that is smallest on [lowest, highest].
struct Chebyshev {
  int degree = 0;
  double lowest = 0, highest = 0;
  /// B is one of these two.
  std::optional<FloatVector> inverse_diagonal;
  SharedOperator approximate_inverse;
};

/// Smooths, corrects on the next level if there is one, and smooths again.
class Level : public Cycle {
 public:
  struct Coarser {
    std::shared_ptr<Cycle> cycle;
    SharedOperator restriction, prolongation;
    Size size = 0;
  };

  Level(const Runtime& runtime, Size size, SharedOperator a, Coarser coarser);

  void cancel(FloatVector& defect, FloatVector& x) override;
  bool only_queues() const override { return !coarser_.cycle || coarser_.cycle->only_queues(); }

  void set_smoother(Chebyshev smoother);

 private:
  /// Leaves its last change to x in change_, and not yet in the defect.
  void smooth(kernel::ChebyshevStep::Phase first, FloatVector& defect, FloatVector& x);

  SharedOperator a_;
  Coarser coarser_;
  Chebyshev smoother_;
  FloatVector change_, relaxed_, coarse_defect_, coarse_x_;
};

}  // namespace kiln::internal
