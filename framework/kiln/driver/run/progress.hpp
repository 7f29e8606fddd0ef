#pragma once

#include "kiln/core/log.hpp"
#include "kiln/core/timers.hpp"
#include "kiln/driver/steps.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::internal {

/// Logs a whole line with the time left after each tenth of the steps, and at least once a minute.
class Progress {
 public:
  /// `done` steps were taken before.
  Progress(Log log, const Steps& steps, Size done) : log_(std::move(log)), steps_(steps), first_(done + 1) {}

  /// `solves` are the totals so far.
  void after(Size step, const solvers::Result& solves);

 private:
  Log log_;
  Steps steps_;
  Size first_;
  Stopwatch since_first_, since_line_;
};

}  // namespace kiln::internal
