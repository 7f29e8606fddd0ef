#include "kiln/solvers/explicit_stepper.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/kernel/loops/stepping.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"

namespace kiln::solvers {

using internal::for_each;
using internal::in;
using internal::inout;
using internal::require_same_size;

ExplicitStepper::ExplicitStepper(const Operator& f, const Constraints& constraints, Vector mass,
                                 std::optional<Vector> damping)
    : f_(f),
      constraints_(constraints),
      mass_(std::move(mass)),
      force_(f.space().vector("force")),
      damping_(std::move(damping)),
      fixed_(force_.runtime().device(), constraints.fixed(), "fixed unknowns") {
  if (f.space().turns())
    throw InputError("Explicit steps cannot rotate a vector across a periodic link. Step implicitly.");
  require_same_size("The explicit stepper", force_.size(), mass_.size());
  if (damping_) require_same_size("The explicit stepper", force_.size(), damping_->size());
  const auto [bad_masses, bad_dampings] =
      internal::reduce(force_.runtime(), force_.size(), kernel::CountUnphysical{in(mass_), damping_values()});
  if (bad_masses > 0) throw InputError("The mass must be positive, but is not at {:.0f} unknowns.", bad_masses);
  if (bad_dampings > 0) throw InputError("The damping is negative or NaN at {:.0f} unknowns.", bad_dampings);
}

double ExplicitStepper::stable_step(const Vector& u, double time) {
  f_.set_time(time);
  Vector inverse_mass = like(mass_, "inverse mass");
  copy(mass_, inverse_mass);
  invert(inverse_mass);
  // In this many steps Lanczos' method comes within the margin, even of a mode that lives in one element.
  constexpr int steps = 50;
  constexpr double margin = 1.02;
  const internal::Spectrum spectrum = internal::lanczos<double>(
      f_.jacobian(u, {.constraints = constraints_, .tangent = Tangent::recomputed}),
      [&](const Vector& r, Vector& z) { multiply(inverse_mass, r, z); }, internal::random_vector(constraints_), steps);
  if (std::isnan(spectrum.highest)) throw SolveError("No stable step was found: a coefficient is NaN or infinite.");
  return 2 / std::sqrt(margin * spectrum.highest);
}

void ExplicitStepper::advance(Vector& u, Vector& v, double time, double end) {
  const double step = end - time;
  if (!(step > 0 && std::isfinite(step))) throw InputError("A time step must be positive and finite, but is {}.", step);
  require_same_size("The explicit stepper", force_.size(), u.size());
  require_same_size("The explicit stepper", force_.size(), v.size());
  const Runtime& runtime = force_.runtime();
  if (force_is_for_ != std::tuple(in(u), u.version(), time)) {
    force_.zero();
    add_force(u, time);
  }
  for_each(runtime, u.size(),
           kernel::KickAndDrift{step, in(mass_), damping_values(), inout(force_), inout(u), inout(v)});
  add_force(u, end);
  for_each(runtime, v.size(), kernel::Kick{step, in(mass_), damping_values(), in(force_), inout(v)});

  // A fixed unknown's velocity is the central difference of its values one step before and one step after `end`. The
  // earlier value is put into force_, whose entries at fixed unknowns no step depends on, to save a vector.
  constraints_.impose(force_, time);
  constraints_.impose(v, end + step);
  for_each(runtime, fixed_.size(), kernel::ListedSlopes{2 * step, in(fixed_), in(force_), inout(v)});
  force_is_for_ = {in(u), u.version(), end};
  if (is_watched_) advance_disturbance(u, step);
}

void ExplicitStepper::advance_disturbance(const Vector& u, double step) {
  if (!disturbance_) {
    const Space& space = f_.space();
    disturbance_.emplace(f_.jacobian(u, {.constraints = constraints_, .tangent = Tangent::recomputed}), space.vector(),
                         space.vector(), space.vector(), space.vector());
    copy(mass_, disturbance_->inverse_mass);
    invert(disturbance_->inverse_mass);
    copy(internal::random_vector(constraints_), disturbance_->value);
  }
  auto& [stiffness, inverse_mass, value, change, work] = *disturbance_;
  if (!f_.is_linear()) stiffness.linearize_at(u);
  multiply(mass_, value, work);
  const double size = dot(value, work);
  if (size == 0) return;  // All unknowns are fixed.
  stiffness.apply(value, work);
  // Rayleigh's quotient is never above the square of the highest frequency, so this raises no false alarm.
  const double frequency = std::sqrt(std::max(dot(value, work) / size, 0.0));
  if (step * frequency > 2) {
    throw SolveError("a step of {:.4g} has become unstable: the limit is now below {:.4g}. Set a shorter time.step.",
                     step, 2 / frequency);
  }
  // It is kept at unit size, since a stable one may also grow for ever.
  const double factor = 1 / std::sqrt(size);
  multiply(inverse_mass, work, work);
  axpby(-step * step * factor, work, factor, change);
  axpby(1, change, factor, value);
}

void ExplicitStepper::reactions(const Vector& u, const Vector& v, double time, double step, Vector& result) {
  // A forward difference of second order, since fixed values need not be defined before time 0.
  constexpr std::array weights{-5.0, 4.0, -1.0};
  const double interval = step / 64;
  Vector now = like(u), later = like(u);
  copy(u, now);
  constraints_.impose(now, time);
  result.zero();
  for (int k = 0; k < std::ssize(weights); ++k) {
    copy(now, later);
    constraints_.impose(later, time + (k + 1) * interval);
    axpby(-1, now, 1, later);
    axpby(weights[k] / (interval * interval), later, 1, result);
  }
  multiply(mass_, result, result);
  if (damping_) {
    multiply(*damping_, v, later);
    axpby(1, later, 1, result);
  }
  f_.set_time(time);
  f_.apply_add(u, result);
  copy(result, later);
  constraints_.fill(later);
  axpby(-1, later, 1, result);
}

void ExplicitStepper::add_force(Vector& u, double time) {
  constraints_.impose(u, time);
  f_.set_time(time);
  f_.apply_add(u, force_);
}

const double* ExplicitStepper::damping_values() const { return damping_ ? in(*damping_) : nullptr; }

}  // namespace kiln::solvers
