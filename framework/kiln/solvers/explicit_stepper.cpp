#include "kiln/solvers/explicit_stepper.hpp"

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
}

void ExplicitStepper::add_force(Vector& u, double time) {
  constraints_.impose(u, time);
  f_.set_time(time);
  f_.apply_add(u, force_);
}

const double* ExplicitStepper::damping_values() const { return damping_ ? in(*damping_) : nullptr; }

}  // namespace kiln::solvers
