#include <algorithm>
#include <cmath>
#include <cstddef>

#include "kiln/kernel/loops/krylov.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/runtime/transport/transport.hpp"
#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/krylov/monitor.hpp"

namespace kiln::solvers {

using internal::in;
using internal::inout;
using kernel::CgSums;

namespace {

// The sums of the latest steps lie in a ring on the device.
constexpr int longest_batch = 32, ring = longest_batch + 1;
constexpr Size sums_per_step = sizeof(CgSums) / sizeof(double);

Size place(int step, std::size_t member_offset = 0) {
  return step % ring * sums_per_step + static_cast<Size>(member_offset / sizeof(double));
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
        r_(residual),
        x_(x),
        p_(work.direction_),
        ap_(work.product_),
        z_(jacobi_ != nullptr ? residual : work.preconditioned_),
        scalars_(work.scalars_),
        monitor_(runtime_.log(), "CG", stop),
        unit_(norm(residual)) {}

  Ending finish() {
    if (monitor_.starts(unit_)) start();
    while (monitor_.goes_on()) jacobi_ != nullptr ? fused_steps() : flexible_step();
    return monitor_.ending();
  }

 private:
  void start() {
    scale(1 / unit_, r_);
    preconditioner_.apply(r_, p_);
    ap_.zero();
    scalars_.zero();
    dot_into(r_, r_, place(0, offsetof(CgSums, r_r)));
    dot_into(r_, p_, place(0, offsetof(CgSums, r_z)));
  }

  // A GPU that need not stop for messages is given a batch of steps before the host looks at their residuals; steps
  // after convergence skip themselves. Elsewhere the host sees each sum anyway.
  void fused_steps() {
    const bool runs_ahead = runtime_.device().is_gpu() && runtime_.transport().only_queues();
    const int wanted = runs_ahead ? std::clamp(monitor_.steps_left() / 2, 4, longest_batch) : 1;
    const int first = next_step(), end = first + std::min(wanted, monitor_.steps_allowed());
    for (int step = first; step < end; ++step) {
      update_residual(step);
      update_direction(step);
    }
    for (int step = first; step < end && monitor_.goes_on(); ++step) judge(step);
  }

  void flexible_step() {
    const int step = next_step();
    update_residual(step);
    judge(step);
    if (monitor_.goes_on()) {
      preconditioner_.apply(r_, z_);
      internal::reduce(runtime_, r_.size(), kernel::CgProducts{in(z_), in(r_), in(ap_)}, scalars_,
                       place(step, offsetof(CgSums, r_z)));
    }
    update_direction(step);
  }

  void update_residual(int step) {
    a_.apply_add(p_, ap_);
    dot_into(p_, ap_, place(step, offsetof(CgSums, p_ap)));
    internal::reduce(runtime_, r_.size(), kernel::CgResidual{on_device(step), inverse_diagonal(), in(ap_), inout(r_)},
                     scalars_, place(step, offsetof(CgSums, r_r)));
  }

  // After the last step only x matters, and z may never have been set.
  void update_direction(int step) {
    internal::for_each(runtime_, x_.size(),
                       kernel::CgDirection{on_device(step), jacobi_ == nullptr, unit_, inverse_diagonal(),
                                           in(monitor_.goes_on() ? z_ : r_), inout(x_), inout(p_), inout(ap_)});
  }

  void judge(int step) {
    const CgSums& now = reinterpret_cast<const CgSums*>(scalars_.read().data())[step % ring];
    if (!std::isfinite(now.p_ap)) return monitor_.end(Ending::Reason::not_finite);
    if (now.p_ap <= 0) return monitor_.end(Ending::Reason::indefinite);
    monitor_.step(std::sqrt(now.r_r));
  }

  void dot_into(const Vector& x, const Vector& y, Size place) {
    internal::reduce(runtime_, x.size(), kernel::Dot<double>{in(x), in(y)}, scalars_, place);
  }
  kernel::CgStep on_device(int step) const {
    const auto* sums = reinterpret_cast<const CgSums*>(in(scalars_));
    return {sums + (step - 1) % ring, sums + step % ring, monitor_.target() * monitor_.target()};
  }
  const double* inverse_diagonal() const {
    return jacobi_ != nullptr && jacobi_->inverse() ? in(*jacobi_->inverse()) : nullptr;
  }
  int next_step() const { return monitor_.ending().iterations + 1; }

  const Runtime& runtime_;
  const LinearOperator &a_, &preconditioner_;
  const Jacobi* jacobi_;
  Vector &r_, &x_, &p_, &ap_, &z_;
  Array<double>& scalars_;
  internal::Monitor monitor_;
  double unit_;
};

ConjugateGradients::ConjugateGradients(const Runtime& runtime, Size local_size)
    : direction_(runtime, local_size, "CG direction"),
      product_(runtime, local_size, "CG product"),
      preconditioned_(runtime, local_size, "CG preconditioned residual"),
      scalars_(runtime.device(), ring * sums_per_step, "CG sums") {}

Ending ConjugateGradients::iterate(const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual,
                                   Vector& x, const Stop& stop) {
  internal::require_same_size("CG", direction_.size(), residual.size());
  internal::require_same_size("CG", direction_.size(), x.size());
  return Run(*this, a, preconditioner, residual, x, stop).finish();
}

}  // namespace kiln::solvers
