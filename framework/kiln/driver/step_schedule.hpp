#pragma once

#include <optional>

#include "kiln/io/history.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln {

/// A time loop's steps: how each is taken, and where it ends. Everything here is collective.
class StepSchedule {
 public:
  StepSchedule() = default;
  StepSchedule(const StepSchedule&) = delete;
  StepSchedule& operator=(const StepSchedule&) = delete;
  virtual ~StepSchedule() = default;

  /// Called once, before any step, when the model has the state to start from. `earlier` is a checkpoint's table().
  virtual void start(Size step, double time, const Table& earlier) = 0;
  /// Completes the first state of a run that is not resumed, before it is recorded.
  virtual solvers::Result complete_first_state() { return {}; }
  /// Takes the step with this number, and moves the time to its end.
  virtual solvers::Result take(Size step, double& time) = 0;

  /// Nothing if it is not known beforehand.
  virtual std::optional<Size> count() const = 0;
  virtual double end() const = 0;
  /// What a restart needs to go on with the same steps, besides the step and the time.
  virtual Table table() const { return {}; }
};

}  // namespace kiln
