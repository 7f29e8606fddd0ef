#pragma once

#include "kiln/core/log.hpp"
#include "kiln/core/timers.hpp"
#include "kiln/driver/step_schedule.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::internal {

/// Logs a whole line with the time left after each tenth of the run, and at least once a minute.
class Progress {
 public:
  /// `done` steps were taken before, up to `time`.
  Progress(Log log, const StepSchedule& steps, Size done, double time)
      : log_(std::move(log)), steps_(steps), first_(done + 1), tenths_(tenths(done, time)) {}

  /// `solves` are the totals so far.
  void after(Size step, double time, const solvers::Result& solves);

 private:
  /// How much of the run is done: of its steps if their number is known, and else of its time.
  double tenths(Size step, double time) const;

  Log log_;
  const StepSchedule& steps_;
  Size first_;
  double tenths_, tenths_at_first_ = 0;
  Stopwatch since_first_, since_line_;
};

}  // namespace kiln::internal
