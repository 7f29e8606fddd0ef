#include "kiln/solvers/multigrid/v_cycle.hpp"

#include <utility>

#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

using kernel::ChebyshevStep;

SmoothedLevel::SmoothedLevel(const Runtime& runtime, Size size, SharedOperator a, Coarser coarser)
    : a_(std::move(a)),
      coarser_(std::move(coarser)),
      change_(with_ghost_room<float>(runtime, size, "multigrid change")),
      coarse_defect_(with_ghost_room<float>(runtime, coarser_.size, "multigrid defect")),
      coarse_x_(with_ghost_room<float>(runtime, coarser_.size, "multigrid correction")) {}

void SmoothedLevel::run(FloatVector& defect, FloatVector& x) {
  smooth(ChebyshevStep::from_zero, defect, x);
  if (!coarser_.cycle) return;
  a_->apply_add(change_, defect);
  coarser_.restriction->apply(defect, coarse_defect_);
  coarser_.cycle->run(coarse_defect_, coarse_x_);
  coarser_.prolongation->apply(coarse_x_, change_);
  smoothing_a().apply_add(change_, defect);
  smooth(ChebyshevStep::from_correction, defect, x);
}

void SmoothedLevel::smooth(ChebyshevStep::Phase first, FloatVector& defect, FloatVector& x) {
  const double centre = (smoother_.highest + smoother_.lowest) / 2, radius = (smoother_.highest - smoother_.lowest) / 2;
  const bool is_from_zero = first == ChebyshevStep::from_zero;
  double momentum = 0, length = 1 / centre, ratio = radius / centre;
  for (int k = 0; k < smoother_.degree; ++k) {
    if (k > 0) {
      smoothing_a().apply_add(change_, defect);
      const double next_ratio = 1 / (2 * centre / radius - ratio);
      momentum = next_ratio * std::exchange(ratio, next_ratio);
      length = 2 * next_ratio / radius;
    }
    const ChebyshevStep::Phase phase = k == 0 ? first : ChebyshevStep::continued;
    if (smoother_.approximate_inverse) {
      phase == ChebyshevStep::from_zero ? change_.zero() : carry(k == 1 && is_from_zero, momentum, x);
      smoother_.approximate_inverse->add(static_cast<float>(-length), defect, change_);
      if (k + 1 == smoother_.degree) carry(k == 0 && is_from_zero, 1, x);
      continue;
    }
    const auto result = [&](FloatVector& vector) { return k == 0 && is_from_zero ? out(vector) : inout(vector); };
    for_each(x.runtime(), x.size(),
             ChebyshevStep{phase, static_cast<float>(momentum), static_cast<float>(length),
                           in(*smoother_.inverse_diagonal), in(defect), result(change_), result(x)});
  }
}

void SmoothedLevel::carry(bool is_x_unset, double momentum, FloatVector& x) {
  for_each(x.runtime(), divide_up(x.size(), kernel::ChebyshevCarry::width),
           kernel::ChebyshevCarry{x.size(), is_x_unset, static_cast<float>(momentum), inout(change_),
                                  is_x_unset ? out(x) : inout(x)});
}

IteratedCycle::IteratedCycle(const Runtime& runtime, Size size, SharedOperator a, std::shared_ptr<VCycle> cycle,
                             int count)
    : a_(std::move(a)),
      cycle_(std::move(cycle)),
      count_(count),
      first_defect_(runtime, size, "multigrid defect"),
      change_(with_ghost_room<float>(runtime, size, "multigrid change")) {}

void IteratedCycle::run(FloatVector& defect, FloatVector& x) {
  copy(defect, first_defect_);
  cycle_->run(defect, x);
  for (int k = 1; k < count_; ++k) {
    copy(first_defect_, defect);
    a_->apply_add(x, defect);
    cycle_->run(defect, change_);
    axpby(1, change_, 1, x);
  }
}

}  // namespace kiln::internal
