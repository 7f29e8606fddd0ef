// What the command line decides of a run.
#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "kiln/deck/deck.hpp"
#include "kiln/io/stop.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// How a run with time steps survives being stopped.
struct RestartOptions {
  /// A checkpoint to resume from, or "" for the newest sound one in the output folder.
  std::optional<std::string> restart;
  StopRequests& stop;
};

/// Limits on a run's work, which hold whatever its deck and its app ask for. By default there are none.
struct WorkLimits {
  /// The time loop ends after this step.
  Size last_step = std::numeric_limits<Size>::max();
  /// For work that is repeated only to be timed.
  int repeats = std::numeric_limits<int>::max();
  /// Replaces the tolerance of a linear problem.
  std::optional<double> linear_tolerance;
  /// Newton's method goes no further than this.
  double tightest_newton_tolerance = 0;
  /// Whether a deck may allow fewer iterations than the solvers do by default.
  bool allows_fewer_iterations = true;
  /// If not, the fields of a result file are computed, and then dropped.
  bool writes_results = true;
};

struct RunOptions {
  /// Its `reproducible` comes from the deck.
  RuntimeOptions runtime;
  /// Empty: DECK_NAME.out in the working folder.
  std::filesystem::path output;
  /// Without it, no checkpoint is read or written.
  std::optional<RestartOptions> restarts;
  /// Whether an earlier run's checkpoints may be removed.
  bool overwrite = false;
  WorkLimits limits;
  /// For a caller that keeps its runtimes, and so their kernels, from one run to the next.
  std::function<Runtime(const RuntimeOptions&)> runtime_for = {};

  std::filesystem::path output_for(const Deck& deck) const {
    return output.empty() ? deck.file().stem().concat(".out") : output;
  }
};

}  // namespace kiln::internal
