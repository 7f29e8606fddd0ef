#pragma once

#include "kiln/operator/operator.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"
#include "kiln/solvers/nonlinear/snapshot.hpp"

namespace kiln::internal {

/// Decides when a linear solver is rebuilt, and when an update is enough. Everything here is collective.
///
/// An ordinary solver is built once, and its preconditioner renews itself when it needs to. In reproducible mode a
/// solve may take nothing from earlier ones that a resumed run would lack. So each solve starts with a rebuild, unless
/// the caller keeps snapshots: those name the Jacobian of the last rebuild, from which a resumed run builds the same.
class RebuildPolicy {
 public:
  explicit RebuildPolicy(const Operator& f);

  /// Brings the solver in step with its Jacobian, which is the operator's at u.
  void set_up(LinearSolver& linear, const Vector& u, bool starts_solve);

  /// From now on the caller keeps snapshots. Returns the u at which to set up once, if the earlier run's snapshot names
  /// one; the operator then has that run's time and rate.
  std::optional<Vector> resume(const SolverSnapshot& earlier);
  SolverSnapshot snapshot(const LinearSolver& linear) const;

 private:
  enum class Mode { ordinary, rebuilds_each_solve, keeps_snapshots };
  enum class Action { none, update, rebuild };

  Action action_for(LinearSolver& linear, bool starts_solve) const;
  void take_snapshot(const Vector& u);

  Operator f_;
  Mode mode_;
  SolverSnapshot last_rebuild_;
};

}  // namespace kiln::internal
