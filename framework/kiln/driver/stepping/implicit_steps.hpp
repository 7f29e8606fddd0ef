// Implicit steps that shorten themselves. Everything here is collective.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/driver/step_schedule.hpp"
#include "kiln/operator/state/point_state.hpp"
#include "kiln/solvers/implicit_stepper.hpp"

namespace kiln::internal {

/// An ImplicitStepper whose iterations go into a job's summary at once, so that those of failed steps count too.
class CountedStepper {
 public:
  CountedStepper(Job& job, solvers::ImplicitStepper& stepper) : totals_(job.summary.solves), stepper_(stepper) {}

  void advance(Vector& u, double time, double length);
  solvers::Options& options() { return stepper_.solver().options(); }

 private:
  solvers::Result& totals_;
  solvers::ImplicitStepper& stepper_;
};

/// Takes a step whose solve fails as two halves, and those likewise. So the deck's steps still end where they should.
class HalvingSteps {
 public:
  /// If it throws a SolveError, it must leave the state as it was.
  using Step = std::function<void(Vector& u, double time, double length)>;

  HalvingSteps(const Job& job, Step step) : log_(job.log()), step_(std::move(step)) {}
  HalvingSteps(Job& job, solvers::ImplicitStepper& stepper)
      : HalvingSteps(job, std::bind_front(&CountedStepper::advance, CountedStepper(job, stepper))) {}

  void advance(Vector& u, double time, double length);
  /// At the end of the run.
  void tell_count() const;

 private:
  Log log_;
  Step step_;
  Size halved_ = 0;
};

/// Steps that choose their length under the deck's `time.tolerance`.
///
/// Each is taken whole and as two halves, which are kept, and the difference stands for the error. Unlike an embedded
/// formula, that also holds for stiff modes, and for unknowns that have no rate. Each component is measured against the
/// range of its own values so far, which no change of units or of origin alters. The numbers of a state at
/// points count as further components.
class AdaptiveSteps : public StepSchedule {
 public:
  AdaptiveSteps(Job& job, solvers::ImplicitStepper& stepper, const Operator& f, Vector& u);

  void start(Size step, double time, const Table& earlier) override;
  solvers::Result take(Size step, double& time) override;
  std::optional<Size> count() const override { return {}; }
  double end() const override { return end_; }
  Table table() const override;

 private:
  struct Range {
    double lowest, highest;
  };
  /// [component]
  using Ranges = std::vector<Range>;

  /// [component][node], on the host.
  using Values = std::vector<std::vector<double>>;

  /// Those of u, and then of the state at points as it is now.
  Values values_of(const Vector& u) const;
  void widen(Ranges& ranges, const Values& values) const;
  /// [component]
  std::vector<double> largest_differences(const Values& a, Values b) const;
  /// Sets u and the state at points to those at the start of the step.
  void go_back(Vector& u) const;
  void measure_noise(double time, double length, const Values& whole, Ranges ranges);
  /// Leaves the result of the halves in `result_`, and returns its difference from the whole over what is allowed.
  double attempt(double time, double length, Ranges& ranges);

  const Job& job_;
  CountedStepper stepper_;
  Space space_;
  PointStates states_;
  PointStates::Copy at_start_;  ///< Of the step, to which each attempt goes back.
  std::optional<Field> state_field_;
  Vector &u_, result_;
  double end_, tolerance_, next_, longest_;
  Ranges ranges_;
  std::vector<double> noise_;  ///< [component]: the most that rounding and the solves have changed a step's result.
  bool has_told_of_failure_ = false;
};

}  // namespace kiln::internal
