#pragma once

#include <string>

#include "kiln/solvers/accuracy/refinement.hpp"

namespace kiln::internal {

/// Newton's method with inexact linear solves, a line search and load steps.
///
/// With u0 the first guess, a load of s solves F(u) = (1 - s) F(u0), with the fixed values that share of the way from
/// u0's to their own. So u0 solves load 0, whatever the physics, and the whole load is tried first.
class Newton {
 public:
  Newton(Equations& equations, Refinement& refinement);

  /// Collective.
  void solve(Vector& u, double time);

 private:
  enum class Search { full_steps, backtracking, bisection };

  bool prepare(Vector& u);
  bool reach(Vector& u, double from, Search search);
  bool accept(Vector& u, bool meets_tolerance);
  bool is_stable(const Vector& u);
  bool move_fixed_values(Vector& u, double share);
  bool iterate(Vector& u, Search search);
  bool find_step(LinearSolver& linear, double norm, double forcing);
  double take_step(Vector& u, double norm_to_beat);
  double bisect(Vector& u);
  double evaluate(const Vector& u);
  bool give_up(std::string reason);

  Equations& equations_;
  Refinement& refinement_;
  Vector reached_, first_residual_, jump_, right_side_, step_;
  bool has_jump_ = false;
  double time_ = 0, load_ = 1;
  std::string last_failure_;
};

}  // namespace kiln::internal
