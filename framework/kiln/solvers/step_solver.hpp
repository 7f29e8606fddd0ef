#pragma once

#include <memory>
#include <string>

#include "kiln/operator/operator.hpp"
#include "kiln/solvers/options.hpp"
#include "kiln/space/carried.hpp"

namespace kiln::solvers {

struct StepSolverOptions {
  /// Its tolerance is relative to the step's change: see `solve`.
  Options solver;
  Tangent tangent = Tangent::automatic;
  /// How many of the latest corrections are kept, at most 8. A solve starts from their best combination, for as long as
  /// the Jacobian, which must be symmetric and positive, stays the same.
  int projected = 0;
};

/// Solves F(u) = 0 in each of many time steps, from first guesses that are already close. Where a Solver proves its
/// result, this does the least that the tolerance asks: one residual and a few iterations. So for a nonlinear F it
/// takes one of Newton's steps. Of a singular problem's load it drops what does not balance, which the caller must
/// check. Everything here is collective.
class StepSolver {
 public:
  StepSolver(const Operator& f, const Constraints& constraints, const StepSolverOptions& options);
  StepSolver(StepSolver&&) noexcept;
  StepSolver& operator=(StepSolver&&) noexcept;
  ~StepSolver();

  /// Corrects the free unknowns of u, at the operator's present time and rate, by at least one iteration. The residual
  /// falls by half or more, to the tolerance times the sum of its first norm and `change`. That is the norm of what the
  /// first guess has already taken from the residual of the last step's solution. Failure is a SolveError.
  Result solve(Vector& u, double change = 0);

  /// Changes of the tolerance and of max_iterations apply from the next solve on.
  Options& options();
  /// After a solve, what it used.
  std::string method() const;
  /// With these, a reproducible run is resumed with the same bits.
  Carried carried() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::solvers
