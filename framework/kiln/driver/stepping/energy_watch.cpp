#include "kiln/driver/stepping/energy_watch.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::internal {

EnergyWatch::EnergyWatch(solvers::SecondOrderStepper& stepper, const Space& space)
    : stepper_(stepper),
      zero_(space.vector("energy check")),
      start_(like(zero_, "energy check")),
      change_(like(zero_, "energy check")),
      force_(like(zero_, "energy check")) {}

double EnergyWatch::work(const Vector& u, const Vector& a, double time, const Vector& direction) {
  stepper_.residual(u, a, time, force_);
  return dot(force_, direction);
}

// All is taken at one time, so that loads cancel.
void EnergyWatch::after_step(const Vector& u, const Vector& v, double time) {
  if (has_warned_) return;
  const double loads_on_u = work(zero_, zero_, time, u), loads_on_v = dot(force_, v);
  const double kinetic = (work(zero_, v, time, v) - loads_on_v) / 2;
  // Exact only if F is linear, but this is just a scale.
  const double stored = (work(u, zero_, time, u) - loads_on_u) / 2;
  most_energy_ = std::max({most_energy_, kinetic, std::abs(stored)});

  combine(1, u, -1, start_, change_);
  const double at_end = dot(force_, change_), at_start = work(start_, zero_, time, change_);
  axpby(0.5, change_, 1, start_);
  error_ += (2 * work(start_, zero_, time, change_) - at_start - at_end) / 3;
  constexpr double most_share = 0.05;
  if (std::abs(error_) <= most_share * most_energy_) return;
  has_warned_ = true;
  u.runtime().log().warning(
      "by t = {:g} the steps have made or lost more than {:g}% of the energy, so the motion is likely to be wrong. "
      "Shorten time.step.",
      time, 100 * most_share);
}

}  // namespace kiln::internal
