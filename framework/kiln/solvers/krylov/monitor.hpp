#pragma once

#include <string>

#include "kiln/solvers/krylov.hpp"

namespace kiln::internal {

/// Whether the host may queue several steps before it looks at their sums. Otherwise it sees each sum anyway.
bool runs_ahead(const Runtime& runtime);

/// Follows a Krylov iteration: counts its steps, says when it ends, and logs a line for every two digits gained.
class Monitor {
 public:
  Monitor(const Runtime& runtime, const char* method, const solvers::Stop& stop)
      : runtime_(runtime), method_(method), stop_(stop) {}

  /// Takes the norm of the first residual, and says whether there is anything to do.
  bool starts(double first_norm);
  /// Counts a step that left this share of the first residual.
  void step(double reduction);
  void end(solvers::Ending::Reason reason);

  bool goes_on() const { return goes_on_; }
  /// The reduction at which the iteration has converged.
  double target() const;
  /// A guess from the rate so far.
  int steps_left() const;
  /// How many costly steps to queue before the next look: at least 1, and few enough that none is likely to be wasted.
  int sure_steps(int most) const;
  int steps_allowed() const { return stop_.max_iterations - ending_.iterations; }
  const solvers::Ending& ending() const { return ending_; }

 private:
  const Runtime& runtime_;
  const char* method_;
  solvers::Stop stop_;
  solvers::Ending ending_;
  bool goes_on_ = true;
  double last_logged_ = 1;
  Stopwatch since_logged_;
};

/// Why an iteration failed and what to try, as a sentence. `residual` is relative to the solve's first.
std::string explain(const solvers::Ending& ending, double residual, const solvers::Options& options);

/// "The solve failed: reason"
std::string failure(const solvers::Options& options, const std::string& reason);

/// Throws an InputError for options that make no sense.
void check(const solvers::Options& options);

}  // namespace kiln::internal
