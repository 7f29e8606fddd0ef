#pragma once

#include <optional>
#include <string>

#include "kiln/operator/operator.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"
#include "kiln/solvers/linear/lookahead.hpp"
#include "kiln/solvers/nonlinear/rebuild_policy.hpp"

namespace kiln::internal {

/// F(u) = 0 at the free unknowns, and the course of one solve: what the linear and the nonlinear method have in common.
/// Everything here is collective.
class Equations {
 public:
  Equations(const Operator& f, const Constraints& constraints, solvers::Options options);

  void begin(const Vector& u, double time);
  /// See Lookahead. The first solve does this, if nobody has yet.
  void look_ahead(const Vector& u);

  /// Sets the residual to -F(u), and to zero at fixed unknowns.
  Vector& evaluate(const Vector& u);
  /// That of a residual.
  double norm_of(const Vector& left) const { return linear_ ? linear_->norm_of(left) : norm(left); }
  /// Several fields have a norm only once this has taken their scales from the Jacobian at a solve's first guess.
  void choose_norm(const Vector& u);
  /// Sets the norm that the tolerance is relative to.
  void set_first_norm(double norm) { first_norm_ = norm; }
  double first_norm() const { return first_norm_; }
  double target() const { return options.tolerance * first_norm_; }

  LinearSolver& linearize(const Vector& u);
  /// As the last call left it.
  LinearSolver& linear() { return *linear_; }
  /// For a singular Jacobian, drops the part of the residual that no solution can remove, and fails if that is more
  /// than quadrature explains. Takes and returns the residual's norm.
  double balance(double norm);
  /// Adds to x the solution for the residual, which it uses up. It aims no lower than is of use.
  solvers::Ending correct(Vector& x, double norm, double reduction, int max_iterations);
  /// Those of this solve's longest correction.
  int most_iterations() const { return most_iterations_; }
  /// Adds a correction to u, or as much of it as leaves the residual finite, and returns that residual's norm.
  double step(Vector& u, const Vector& correction);

  /// Whether the norm meets the tolerance, or has stopped falling at the level of round-off.
  bool is_solved(double norm, double previous_norm, const Vector& u);
  /// Whether rounding u could explain the norm. So it could that of an iterate that has run away.
  bool is_round_off(double norm, const Vector& u) const;

  /// Throws a SolveError.
  [[noreturn]] void fail(const std::string& reason) const;
  /// Why a linear solve failed, leaving this norm.
  std::string explain(const solvers::Ending& ending, double norm) const;

  /// See Solver::resume.
  void resume(const SolverSnapshot& earlier);
  SolverSnapshot snapshot() const { return linear_ ? policy_.snapshot(*linear_) : SolverSnapshot{}; }

  std::string method() const { return linear_ ? linear_->method() : "nothing to solve"; }

  Operator f;
  Constraints constraints;
  solvers::Options options;
  solvers::Result result;
  Vector residual;

 private:
  double load_norm();

  std::optional<LinearSolver> linear_;
  std::optional<Lookahead> lookahead_;
  bool has_begun_ = false;
  RebuildPolicy policy_{f};
  double time_ = 0, first_norm_ = 0;
  /// Where choose_norm has linearised, until the next time.
  std::optional<Vector> guess_;
  int most_iterations_ = 0;
  std::optional<double> load_norm_;
  /// The residual that rounding the first guess would leave. Nothing until a solve has linearised.
  std::optional<double> first_round_off_;
  bool has_told_of_imbalance_ = false;
};

}  // namespace kiln::internal
