// The V-cycle, which is the same for matrix-free and algebraic levels.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "kiln/kernel/loops/multigrid.hpp"
#include "kiln/linalg/linear_operator.hpp"

namespace kiln::internal {

/// An approximate solver for one level of a hierarchy, with those below it.
class VCycle {
 public:
  virtual ~VCycle() = default;

  /// One V-cycle from x = 0. The defect is A x - b, the residual's negative, so that apply_add can keep it up to date.
  /// It sets x so that defect + A x is small, and overwrites the defect. It only queues work on the device if the
  /// transport does, so that it can be recorded.
  virtual void run(FloatVector& defect, FloatVector& x) = 0;
};

using SharedOperator = std::shared_ptr<const FloatLinearOperator>;

/// An approximate inverse B that is more than a diagonal.
class Relaxation {
 public:
  virtual ~Relaxation() = default;

  /// y += factor B x
  virtual void add(float factor, const FloatVector& x, FloatVector& y) const = 0;
};

/// A Chebyshev polynomial in B A that is smallest on [lowest, highest].
struct Chebyshev {
  int degree = 0;
  double lowest = 0, highest = 0;
  /// B is one of these two.
  std::optional<FloatVector> inverse_diagonal;
  std::shared_ptr<const Relaxation> approximate_inverse;
  /// If given, a cheaper A, which may leave anything in the rows that B does not read.
  SharedOperator loose_a;
};

/// Smooths, corrects on the next level if there is one, and smooths again.
class SmoothedLevel : public VCycle {
 public:
  struct Coarser {
    std::shared_ptr<VCycle> cycle;
    SharedOperator restriction, prolongation;
    Size size = 0;
  };

  SmoothedLevel(const Runtime& runtime, Size size, SharedOperator a, Coarser coarser);

  void run(FloatVector& defect, FloatVector& x) override;

  void set_smoother(Chebyshev smoother) { smoother_ = std::move(smoother); }

 private:
  /// Leaves its last change to x in change_, and not yet in the defect.
  void smooth(kernel::ChebyshevStep::Phase first, FloatVector& defect, FloatVector& x);
  void carry(bool is_x_unset, double momentum, FloatVector& x);
  const FloatLinearOperator& smoothing_a() const { return smoother_.loose_a ? *smoother_.loose_a : *a_; }

  SharedOperator a_;
  Coarser coarser_;
  Chebyshev smoother_;
  FloatVector change_, coarse_defect_, coarse_x_;
};

/// Runs a cycle several times, each on the defect that those before it leave.
class IteratedCycle : public VCycle {
 public:
  IteratedCycle(const Runtime& runtime, Size size, SharedOperator a, std::shared_ptr<VCycle> cycle, int count);

  void run(FloatVector& defect, FloatVector& x) override;

 private:
  SharedOperator a_;
  std::shared_ptr<VCycle> cycle_;
  int count_;
  FloatVector first_defect_, change_;
};

}  // namespace kiln::internal
