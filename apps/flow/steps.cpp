#include "steps.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::apps {
namespace {

constexpr Size steps_between_looks = 10;

}  // namespace

FlowSteps::FlowSteps(const FlowProblem& problem, Splitting& scheme, Averages& averages)
    : job_(problem.job),
      time_(job_.deck["time"].only({"end", "step", "cfl", "max_step", "order", "filter"})),
      scheme_(scheme),
      averages_(averages),
      gauge_(problem),
      watch_(problem, scheme),
      end_(job_.scope.positive(time_["end"])) {
  if (static_cast<bool>(time_["step"]) == static_cast<bool>(time_["cfl"])) {
    time_.fail("expected either 'step' or 'cfl'. With 'cfl', 'max_step' limits the steps.");
  }
  if (problem.faces.with_velocity || problem.faces.outflow) mass_watch_.emplace(problem);
  if (time_["step"]) {
    if (time_["max_step"]) time_["max_step"].fail("without 'cfl' all steps are of one length.");
    equal_.emplace(time_, end_, job_.scope.positive(time_["step"]));
    return;
  }
  cfl_ = job_.scope.positive(time_["cfl"]);
  // A fluid at rest has no CFL number to go by.
  longest_ = time_["max_step"] ? job_.scope.positive(time_["max_step"]) : end_ / 100;
}

void FlowSteps::start(Size step, double time, const Table& /*earlier*/) {
  if (time > end_) time_["end"].fail("the checkpoint is already past this, at time {}.", time);
  if (equal_) {
    equal_ = equal_->resumed(time_, step, time);
    job_.log().progress("  time      {} steps of {:.6g}, to {:.6g}", equal_->count, equal_->length, end_);
  } else {
    job_.log().progress("  time      steps of CFL number {:g} and at most {:.6g}, to {:.6g}", cfl_, longest_, end_);
  }
  first_step_ = step + 1;
  scheme_.load();
  averages_.start(time);
}

solvers::Result FlowSteps::complete_first_state() {
  return job_.solving([&] { return scheme_.begin(equal_ ? equal_->length : longest_ / 100); });
}

// A step removes what divergence the last one left, so the pressure of a much shorter one would be far off. The last
// two steps therefore share what time remains.
FlowSteps::Step FlowSteps::equal_step(Size step, double time) const {
  const bool is_before_sliver = step == equal_->count - 1 && end_ - equal_->time_after(step) < 0.9 * equal_->length;
  const double to = is_before_sliver ? (time + end_) / 2 : equal_->time_after(step);
  // A step that differed in its last bit would be a new Jacobian.
  return {std::abs(to - time - equal_->length) < 1e-6 * equal_->length ? equal_->length : to - time, to};
}

// A new length renews the velocity's preconditioner, so one is kept while its number is near enough.
FlowSteps::Step FlowSteps::step_by_cfl(double time, double cfl_per_length) const {
  constexpr double aim = 0.9, least = 0.8, most_growth = 1.2;
  const double last = scheme_.last_length(), stable = cfl_ / cfl_per_length;
  double length = last;
  if (last > std::min(stable, longest_) || last < least * stable) {
    length = std::min({aim * stable, longest_, last > 0 ? most_growth * last : longest_ / 100});
  }
  if (!(length > 1e-12 * end_)) {
    throw SolveError("a CFL number of {:g} now needs steps of {:.3g}, which would never reach the end.", cfl_, length);
  }
  const double left = end_ - time;
  if (left <= length * (1 + 1e-6)) return {left, end_};
  length = std::min(length, left / 2);
  return {length, time + length};
}

void FlowSteps::look_at_mass(double time) {
  if (mass_watch_) mass_watch_->look(scheme_.velocity(), time, scheme_.noise(*scheme_.transported().front()));
}

solvers::Result FlowSteps::advance(Size step, double& time) {
  const bool measures = !equal_ || step == first_step_ || (step - 1) % steps_between_looks == 0;
  const double cfl_per_length = measures ? gauge_.measure(scheme_.velocity()) : 0;
  const auto [length, to] = equal_ ? equal_step(step, time) : step_by_cfl(time, cfl_per_length);
  if (measures) watch_.note(time, cfl_per_length * length);
  if (step == first_step_ && length < scheme_.last_length() / 3) {
    job_.log().warning(
        "The steps shrink from {:.3g} to {:.3g}, so the pressure and forces of the next few are far off.",
        scheme_.last_length(), length);
  }
  averages_.before_step(time, to);
  const solvers::Result solves = scheme_.advance(time, length);
  averages_.after_step(time, to);
  time = to;
  if (time == end_) watch_.note(time, gauge_.measure(scheme_.velocity()) * length);
  return solves;
}

solvers::Result FlowSteps::take(Size step, double& time) {
  if ((step - 1) % (5 * steps_between_looks) == 0) look_at_mass(time);
  solvers::Result solves;
  try {
    solves = advance(step, time);
  } catch (const SolveError&) {
    if (const std::optional<std::string> cause = watch_.instability()) throw SolveError("{}", *cause);
    throw;
  }
  // The first steps may follow a sudden start.
  if (step >= steps_between_looks && (step % steps_between_looks == 0 || time == end_)) watch_.look(time, time == end_);
  if (time == end_) look_at_mass(time);
  return solves;
}

}  // namespace kiln::apps
