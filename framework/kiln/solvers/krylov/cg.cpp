#include <algorithm>
#include <cmath>
#include <cstddef>
#include <typeinfo>

#include "kiln/kernel/loops/krylov.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/krylov/monitor.hpp"
#include "kiln/solvers/multigrid.hpp"

namespace kiln::solvers {

using internal::in;
using internal::inout;
using kernel::CgSums;

namespace {

// The sums of a round of steps lie in a ring on the device. Each round thus makes the same launches as the last, and
// can be replayed. Copies of the ring lie behind it, for the rounds that the host has not yet looked at.
constexpr int ring = 4, most_rounds = 32;
constexpr Size sums_per_step = sizeof(CgSums) / sizeof(double);

Size place(int step, std::size_t member_offset = 0) {
  return step % ring * sums_per_step + static_cast<Size>(member_offset / sizeof(double));
}

/// Null also for a class derived from it, which may have its own `apply`.
const Multigrid* plain_multigrid(const LinearOperator& preconditioner) {
  return typeid(preconditioner) == typeid(Multigrid) ? dynamic_cast<const Multigrid*>(&preconditioner) : nullptr;
}

bool clears_as_it_goes(const LinearOperator& a) {
  const auto* jacobian = dynamic_cast<const Jacobian*>(&a);
  return jacobian != nullptr && jacobian->clears_as_it_goes();
}

}  // namespace

// One solve. It works on a residual of unit length, which keeps a single-precision preconditioner in range.
class ConjugateGradients::Run {
 public:
  Run(ConjugateGradients& work, const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual,
      Vector& x, const Stop& stop)
      : runtime_(x.runtime()),
        a_(a),
        preconditioner_(preconditioner),
        jacobi_(dynamic_cast<const Jacobi*>(&preconditioner)),
        multigrid_(plain_multigrid(preconditioner)),
        r_(residual),
        x_(x),
        p_(work.direction_),
        ap_(work.product_),
        z_(jacobi_ != nullptr ? residual : work.preconditioned_),
        scalars_(work.scalars_),
        monitor_(runtime_, "CG", stop),
        unit_(norm(residual)) {}

  Ending finish() {
    if (monitor_.starts(unit_)) start();
    while (monitor_.goes_on()) jacobi_ != nullptr ? fused_steps() : flexible_steps();
    return monitor_.ending();
  }

 private:
  void start() {
    scale(1 / unit_, r_);
    preconditioner_.apply(r_, p_);
    a_clears_ = clears_as_it_goes(a_);
    if (!a_clears_) ap_.zero();
    scalars_.zero();
    dot_into(r_, r_, place(0, offsetof(CgSums, r_r)));
    dot_into(r_, p_, place(0, offsetof(CgSums, r_z)));
  }

  // Steps after convergence skip themselves, but for the operator.
  void fused_steps() {
    const int rounds = std::clamp(monitor_.steps_left() / (2 * ring), 1, most_rounds);
    const int first = next_step(), count = std::min(runs_ahead_ ? rounds * ring : 1, monitor_.steps_allowed());
    const int last_round = (count - 1) / ring;
    for (int round = 0; round <= last_round; ++round) {
      // Recording takes time, in which the device should have work.
      queue_round(first + round * ring, std::min(ring, count - round * ring), round > 0);
      double* sums = inout(scalars_);
      if (round < last_round)
        runtime_.device().copy(sums + sums_per_step * ring * (round + 1), sums, ring * sizeof(CgSums));
    }
    for (int k = 0; k < count && monitor_.goes_on(); ++k) judge(first + k, k / ring == last_round ? 0 : k / ring + 1);
  }

  void queue_round(int first, int count, bool may_record) {
    const auto steps = [this, first, count] {
      for (int step = first; step < first + count; ++step) {
        update_residual(step);
        update_direction(step);
      }
    };
    if (count < ring) return steps();
    // An operator of the user's own may do more than queue work.
    if (!round_ && may_record && dynamic_cast<const Jacobian*>(&a_) != nullptr)
      round_ = runtime_.device().record(steps);
    round_ ? round_.replay() : steps();
  }

  // The host looks before the last preconditioning, which convergence spares. The other steps add up r_r together with
  // the products of z, and so have two sums over the ranks in place of three.
  void flexible_steps() {
    const int first = next_step(), last = first + monitor_.sure_steps(runs_ahead_ ? ring : 1) - 1;
    for (int step = first; step < last; ++step) {
      apply_operator(step);
      internal::for_each(runtime_, r_.size(), kernel::CgResidualOnly{residual_update(step)});
      precondition(step);
      update_direction(step);
    }
    update_residual(last);
    for (int step = first; step <= last && monitor_.goes_on(); ++step) judge(step);
    if (monitor_.goes_on()) precondition(last);
    update_direction(last);
  }

  void apply_operator(int step) {
    a_clears_ ? a_.apply(p_, ap_) : a_.apply_add(p_, ap_);
    internal::reduce(runtime_, p_.size(), kernel::CgCurvature{in(p_), in(ap_)}, scalars_,
                     place(step, offsetof(CgSums, p_ap)));
  }

  void update_residual(int step) {
    apply_operator(step);
    internal::reduce(runtime_, r_.size(), residual_update(step), scalars_, place(step, offsetof(CgSums, r_r)));
  }

  void precondition(int step) {
    const auto add_up = [&]<class Z>(const BasicVector<Z>& z) {
      internal::reduce(runtime_, r_.size(), kernel::CgProducts<Z>{in(z), in(r_), in(ap_)}, scalars_,
                       place(step, offsetof(CgSums, r_r)));
    };
    if (multigrid_ != nullptr) {
      single_z_ = &multigrid_->cycle(r_);
      return add_up(*single_z_);
    }
    preconditioner_.apply(r_, z_);
    add_up(z_);
  }

  void update_direction(int step) {
    const auto along = [&]<class Z>(const BasicVector<Z>& z) {
      internal::for_each(runtime_, x_.size(),
                         kernel::CgDirection<Z>{on_device(step), jacobi_ == nullptr, unit_, inverse_diagonal(), in(z),
                                                inout(x_), inout(p_), a_clears_ ? nullptr : inout(ap_)});
    };
    // After the last step only x matters, and z may never have been set.
    if (!monitor_.goes_on()) return along(r_);
    single_z_ != nullptr ? along(*single_z_) : along(z_);
  }

  void judge(int step, int copy = 0) {
    const CgSums& now = reinterpret_cast<const CgSums*>(scalars_.read().data())[copy * ring + step % ring];
    if (!std::isfinite(now.p_ap)) return monitor_.end(Ending::Reason::not_finite);
    if (now.p_ap <= 0) return monitor_.end(Ending::Reason::indefinite);
    monitor_.step(std::sqrt(now.r_r));
  }

  void dot_into(const Vector& x, const Vector& y, Size place) {
    internal::reduce(runtime_, x.size(), kernel::Dot<double>{in(x), in(y)}, scalars_, place);
  }
  kernel::CgResidual residual_update(int step) { return {on_device(step), inverse_diagonal(), in(ap_), inout(r_)}; }
  kernel::CgStep on_device(int step) const {
    const auto* sums = reinterpret_cast<const CgSums*>(in(scalars_));
    return {sums + (step - 1) % ring, sums + step % ring, monitor_.target()};
  }
  const double* inverse_diagonal() const {
    return jacobi_ != nullptr && jacobi_->inverse() ? in(*jacobi_->inverse()) : nullptr;
  }
  int next_step() const { return monitor_.ending().iterations + 1; }

  const Runtime& runtime_;
  const LinearOperator &a_, &preconditioner_;
  const Jacobi* jacobi_;
  const Multigrid* multigrid_;
  /// Stands for z, if the preconditioner gives it in single precision.
  const FloatVector* single_z_ = nullptr;
  Vector &r_, &x_, &p_, &ap_, &z_;
  Array<double>& scalars_;
  internal::Monitor monitor_;
  double unit_;
  bool runs_ahead_ = internal::runs_ahead(runtime_);
  /// If not, A p is cleared as the direction is updated.
  bool a_clears_ = false;
  Recording round_;
};

ConjugateGradients::ConjugateGradients(const Runtime& runtime, Size local_size)
    : direction_(internal::with_ghost_room<double>(runtime, local_size, "CG direction")),
      product_(internal::with_ghost_room<double>(runtime, local_size, "CG product")),
      preconditioned_(runtime, local_size, "CG preconditioned residual"),
      scalars_(runtime.device(), most_rounds * sums_per_step * ring, "CG sums") {}

Ending ConjugateGradients::iterate(const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual,
                                   Vector& x, const Stop& stop) {
  internal::require_same_size("CG", direction_.size(), residual.size());
  internal::require_same_size("CG", direction_.size(), x.size());
  return Run(*this, a, preconditioner, residual, x, stop).finish();
}

}  // namespace kiln::solvers
