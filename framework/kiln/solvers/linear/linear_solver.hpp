#pragma once

#include <optional>
#include <string>
#include <utility>

#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/linear/equilibration.hpp"
#include "kiln/solvers/linear/null_space.hpp"
#include "kiln/solvers/linear/preconditioner_choice.hpp"

namespace kiln::internal {

/// Chooses a Krylov method and a preconditioner for a Jacobian with constraints, and keeps them in step with it.
/// Everything here is collective.
class LinearSolver {
 public:
  /// `is_linear` says that the Jacobian is the same at every u.
  LinearSolver(Jacobian jacobian, const solvers::Options& options, bool is_linear);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;

  Jacobian& jacobian() { return jacobian_; }

  /// Chooses and sets up everything afresh. One of these two must follow each change of the Jacobian, before a solve.
  void rebuild();
  /// Keeps the choice of preconditioner, and what of it is costly to build.
  void update();

  /// The Jacobian's, at the last of those calls.
  std::optional<Size> version() const { return version_; }

  // What a RebuildPolicy goes by.
  bool is_built() const { return version_.has_value(); }
  bool is_stale() const { return version_ != jacobian_.version(); }
  bool is_due_for_rebuild() { return preconditioner_.is_due_for_rebuild(); }
  /// Whether a failure has changed the method since the last rebuild.
  bool has_fallen_back() const { return fell_back_; }

  /// For several fields: from now on, residuals are measured in the scales that the present diagonal gives.
  void fix_norm();
  /// That of a residual, by which solves go.
  double norm_of(const Vector& residual) const;

  /// Adds the solution of J e = residual to x, without any null vector, and uses up the residual.
  solvers::Ending solve(Vector& residual, Vector& x, const solvers::Stop& stop);
  /// Runs the start of a solve, so that its kernels are loaded and its memory is allocated. It uses up the residual.
  void warm_up(Vector& residual);
  /// After a failure, turns to a method that assumes less, if one is left.
  bool falls_back(const solvers::Ending& ending);

  /// Takes from the residual the part that no solution can remove, and returns that part's norm.
  double remove_imbalance(Vector& residual) const;
  /// The norm of the residual that rounding u alone would leave.
  double round_off(const Vector& u) const;

  /// Work vectors of the Krylov method, which anyone may use between solves.
  std::pair<Vector&, Vector&> spare_vectors() { return {cg_.direction_, cg_.product_}; }

  const PreconditionerChoice& preconditioner() const { return preconditioner_; }
  const NullSpace& null_space() const { return null_space_; }
  std::string method() const;

 private:
  /// CG if the Jacobian is symmetric, and has one field.
  void choose_krylov();
  solvers::Ending iterate(Vector& residual, Vector& x, const solvers::Stop& stop);

  Jacobian jacobian_;
  Runtime runtime_;
  std::optional<Size> version_;
  std::optional<Equilibration> scales_;
  NullSpace null_space_;
  PreconditionerChoice preconditioner_;
  solvers::ConjugateGradients cg_;
  solvers::Gmres gmres_;
  solvers::Krylov* krylov_ = &cg_;
  bool fell_back_ = false;
};

}  // namespace kiln::internal
