#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/multigrid.hpp"

namespace kiln::internal {

/// Chooses a Krylov method and a preconditioner for a Jacobian with constraints, and keeps them in step with it.
/// Everything here is collective.
class LinearSolver {
 public:
  LinearSolver(Jacobian jacobian, const solvers::Options& options);

  Jacobian& jacobian() { return jacobian_; }

  /// Call it before the functions below, whenever the Jacobian may have changed. Returns whether it chose and built all
  /// afresh, as it does with `forgets` if anything has changed. In reproducible mode nothing else lasts beyond the next
  /// change, unless it has fallen back.
  bool update(bool forgets);
  bool has_fallen_back() const { return fell_back_; }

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

  solvers::Preconditioner preconditioner() const;
  std::string method() const;

 private:
  void choose_preconditioner();
  void give_up_multigrid();

  Jacobian jacobian_;
  Runtime runtime_;
  solvers::Preconditioner wanted_;
  solvers::Smoother smoother_;
  std::optional<Size> version_;
  bool uses_cg_ = true, uses_multigrid_ = false, fell_back_ = false, has_warned_ = false;
  bool was_singular_ = false;
  solvers::Jacobi jacobi_;
  std::optional<solvers::Multigrid> multigrid_;
  std::vector<Vector> null_space_;
  solvers::ConjugateGradients cg_;
  solvers::Gmres gmres_;
};

}  // namespace kiln::internal
