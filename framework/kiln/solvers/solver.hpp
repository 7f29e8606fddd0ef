#pragma once

#include <memory>
#include <optional>

#include "kiln/operator/constraints.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/solvers/gradient.hpp"
#include "kiln/solvers/options.hpp"
#include "kiln/solvers/preconditioner.hpp"

namespace kiln::internal {
struct SolverSnapshot;
}

namespace kiln::solvers {

/// Solves F(u) = 0 at the free unknowns, as often as needed: it keeps its Jacobian, preconditioner and work vectors,
/// and follows changes to the operator. Everything here is collective.
///
/// A linear operator takes one Krylov solve. Any other takes Newton's method with a line search, and load steps if that
/// fails. A singular problem is solved if its loads balance, and then keeps the first guess's mean or rigid motion.
class Solver {
 public:
  Solver(const Operator& f, const Constraints& constraints, const Options& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Optional, for timing: does the set-up that the first solve of a linear problem would do, and imposes the fixed
  /// values.
  void prepare(Vector& u, double time = 0);

  /// From the first guess in u, at this time. Failure is a SolveError that says why and what to try.
  Result solve(Vector& u, double time = 0);

  /// At the solution u of the last solve, by one linear solve with the transposed Jacobian.
  Gradient gradient(const Objective& objective, const Vector& u);

  /// Changes apply from the next solve on; the preconditioner and smoother are settled by the first.
  Options& options();
  /// Of the last solve, also if it failed.
  Result result() const;
  /// After a solve, what it used: "CG with multigrid (degrees 4, 2, 1; Jacobi smoothing)".
  std::string method() const;

  /// Internal, for time steps. In reproducible mode each solve sets up afresh, unless this was called before the first:
  /// with the last snapshot of the run that is resumed, or an empty one. The caller then promises to change no context
  /// or known field.
  void resume(const internal::SolverSnapshot& earlier);
  /// Internal.
  internal::SolverSnapshot snapshot() const;
  /// Internal: starts to compile what solves near u are likely to need.
  void look_ahead(const Vector& u);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Solves F(u) = 0 once, from the first guess in u.
inline Result solve(const Operator& f, const Constraints& constraints, Vector& u, const Options& options = {}) {
  return Solver(f, constraints, options).solve(u);
}

}  // namespace kiln::solvers
