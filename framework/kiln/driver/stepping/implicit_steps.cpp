#include "kiln/driver/stepping/implicit_steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double tolerance_from(const Job& job, const DeckValue& value) {
  const double tolerance = job.scope.number(value);
  if (tolerance < 1e-12 || tolerance >= 1) value.fail("expected a number from 1e-12 to below 1.");
  return tolerance;
}

}  // namespace

void CountedStepper::advance(Vector& u, double time, double length) {
  try {
    totals_ += stepper_.advance(u, time, length);
  } catch (const SolveError&) {
    // Its residual is not that of any result.
    totals_ += {stepper_.result().linear_iterations, stepper_.result().newton_iterations};
    throw;
  }
}

void HalvingSteps::advance(Vector& u, double time, double length) {
  // The step is counted in its shortest parts, so that they add up exactly.
  constexpr int parts = 1024;
  std::string first_failure;
  for (int done = 0, next = parts; done < parts;) {
    try {
      step_(u, time + length * done / parts, length * next / parts);
      done += next;
      if (done % (2 * next) == 0) next *= 2;
    } catch (const SolveError& error) {
      if (first_failure.empty()) first_failure = error.what();
      if (next == 1) {
        throw SolveError("{} Shorter steps failed too, down to {:.3g} at t = {:g}.", first_failure, length / parts,
                         time + length * done / parts);
      }
      next /= 2;
    }
  }
  if (!first_failure.empty() && halved_++ == 0) {
    log_.notice("a step failed, and was retried in shorter parts, which succeeded. {}", first_failure);
  }
}

void HalvingSteps::tell_count() const {
  if (halved_ > 1) log_.notice("{} steps in all were retried in shorter parts.", format_count(halved_));
}

AdaptiveSteps::AdaptiveSteps(Job& job, solvers::ImplicitStepper& stepper, const Operator& f, Vector& u)
    : job_(job),
      stepper_(job, stepper),
      space_(f.space()),
      states_(f.state().point_states),
      state_field_(f.has_point_state() ? std::optional(f.point_state()) : std::nullopt),
      u_(u),
      result_(like(u, "attempted step")),
      end_(job.scope.positive(job.deck["time"]["end"])),
      tolerance_(tolerance_from(job, job.deck["time"]["tolerance"])),
      next_(job.scope.positive(job.deck["time"]["step"])),
      // While nothing happens steps would grow without limit, and pass over whatever comes later.
      longest_(job.deck["time"]["max_step"] ? job.scope.positive(job.deck["time"]["max_step"])
                                            : std::max(next_, end_ / 20)),
      ranges_(space_.components() + (state_field_ ? state_field_->space->components() : 0), {infinity, -infinity}),
      noise_(ranges_.size()) {}

void AdaptiveSteps::start(Size /*step*/, double time, const Table& earlier) {
  if (time > end_) job_.deck["time"]["end"].fail("the checkpoint is already past this, at time {}.", time);
  const std::vector<double> kept = earlier.with_columns(table().names).values;
  for (std::size_t c = 0; 4 * c < kept.size() && c < ranges_.size(); ++c) {
    next_ = kept[4 * c];
    ranges_[c] = {kept[4 * c + 1], kept[4 * c + 2]};
    noise_[c] = kept[4 * c + 3];
  }
  widen(ranges_, values_of(u_));
  job_.log().progress("  time      steps from {:.6g} under a tolerance of {:g}, to {:.6g}", std::min(next_, longest_),
                      tolerance_, end_);
}

Table AdaptiveSteps::table() const {
  Table rows{{"next_step", "lowest", "highest", "noise"}, {}};
  for (std::size_t c = 0; c < ranges_.size(); ++c) {
    rows.values.insert(rows.values.end(), {next_, ranges_[c].lowest, ranges_[c].highest, noise_[c]});
  }
  return rows;
}

AdaptiveSteps::Values AdaptiveSteps::values_of(const Vector& u) const {
  Values values;
  const auto add = [&](const Space& space, std::span<const double> all) {
    for (int c = 0; c < space.components(); ++c)
      values.emplace_back(all.begin() + space.start_of(c), all.begin() + space.start_of(c + 1));
  };
  add(space_, u.read());
  if (state_field_) add(*state_field_->space, state_field_->vector->read());
  return values;
}

void AdaptiveSteps::widen(Ranges& ranges, const Values& values) const {
  const Communicator& ranks = job_.runtime.communicator();
  for (std::size_t c = 0; c < values.size(); ++c) {
    Range range = ranges[c];
    for (const double value : values[c]) {
      range = {std::min(range.lowest, value), std::max(range.highest, value)};
    }
    ranges[c] = {ranks.min(range.lowest), ranks.max(range.highest)};
  }
}

std::vector<double> AdaptiveSteps::largest_differences(const Values& a, Values b) const {
  for (std::size_t c = 0; c < b.size(); ++c) std::ranges::transform(b[c], a[c], b[c].begin(), std::minus());
  Ranges differences(ranges_.size(), {0, 0});
  widen(differences, b);
  std::vector<double> largest;
  largest.reserve(differences.size());
  for (const auto [lowest, highest] : differences) largest.push_back(std::max(-lowest, highest));
  return largest;
}

void AdaptiveSteps::go_back(Vector& u) const {
  copy(u_, u);
  states_.restore(at_start_);
}

// The whole step once more, with other rounding errors and closer solves.
void AdaptiveSteps::measure_noise(double time, double length, const Values& whole, Ranges ranges) {
  double& tolerance = stepper_.options().tolerance;
  const double usual = std::exchange(tolerance, tolerance / 10);
  go_back(result_);
  try {
    stepper_.advance(result_, time, length * (1 + 1e-13));
  } catch (const SolveError&) {
    tolerance = usual;
    throw;
  }
  tolerance = usual;
  const std::vector<double> noise = largest_differences(whole, values_of(result_));
  widen(ranges, whole);
  // If no component is sharp, the solves are just loose, and shorter steps will help.
  bool is_any_sharp = false;
  for (std::size_t c = 0; c < noise.size(); ++c)
    is_any_sharp |= noise[c] < 1e-6 * (ranges[c].highest - ranges[c].lowest);
  for (std::size_t c = 0; is_any_sharp && c < noise.size(); ++c) noise_[c] = std::max(noise_[c], noise[c]);
}

double AdaptiveSteps::attempt(double time, double length, Ranges& ranges) {
  go_back(result_);
  stepper_.advance(result_, time, length);
  Values whole = values_of(result_);
  if (ranges.size() > 1) measure_noise(time, length, whole, ranges);
  go_back(result_);
  stepper_.advance(result_, time, length / 2);
  stepper_.advance(result_, time + length / 2, length / 2);
  const Values halves = values_of(result_);
  widen(ranges, halves);

  const std::vector<double> errors = largest_differences(halves, std::move(whole));
  double worst = 0;
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    const auto [lowest, highest] = ranges[c];
    // A component that should be zero, as by symmetry, holds only the others' noise, which no step can resolve.
    if (errors[c] == 0 || highest - lowest < 100 * noise_[c]) continue;
    const double round_off = 1e-13 * std::max(-lowest, highest);
    worst = std::max(worst, errors[c] / (tolerance_ * (highest - lowest) + round_off));
  }
  return worst;
}

solvers::Result AdaptiveSteps::take(Size /*step*/, double& time) {
  constexpr double safety = 0.9, most_change = 4;
  constexpr int most_failures = 10, most_attempts = 60;
  // Rejected attempts count too: a component that starts from rest has no range but what they show.
  Ranges ranges = ranges_;
  at_start_ = states_.copy();
  for (int attempts = 0, failures = 0;; ++attempts) {
    const double wanted = std::min(next_, longest_);
    if (wanted <= 1e-13 * time || attempts == most_attempts) {
      throw SolveError(
          "at t = {:g} steps have shrunk to {:.3g}, and still fail or miss time.tolerance. The solution may blow up "
          "there, or the tolerance be tighter than the solves.",
          time, wanted);
    }
    // Rounding must not leave a sliver of a last step.
    const bool is_last = end_ - time <= wanted * (1 + 1e-6);
    const double length = is_last ? end_ - time : wanted;
    double error = 0;
    try {
      error = attempt(time, length, ranges);
    } catch (const SolveError& failure) {
      if (++failures == most_failures) throw SolveError("{} Longer steps failed too.", failure.what());
      if (!std::exchange(has_told_of_failure_, true)) {
        job_.log().notice("a step failed, and is retried shorter, as any later ones will be. {}", failure.what());
      }
      next_ = length / most_change;
      continue;
    }
    // The error of one step goes with the cube of its length.
    const double change = error == 0 ? most_change : safety / std::cbrt(error);
    next_ = length * std::clamp(change, 1 / most_change, attempts == 0 ? most_change : 1);
    if (error > 1) continue;
    if (is_last) next_ = std::max(next_, wanted);
    copy(result_, u_);
    widen(ranges_, values_of(u_));
    time = is_last ? end_ : time + length;
    return {};  // The stepper has counted the solves.
  }
}

}  // namespace kiln::internal
