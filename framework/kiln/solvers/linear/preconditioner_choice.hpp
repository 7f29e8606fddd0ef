#pragma once

#include <memory>
#include <string>

#include "kiln/solvers/jacobi.hpp"
#include "kiln/solvers/multigrid.hpp"

namespace kiln::internal {

/// The preconditioner that a solver's options and its planner ask for. Everything here is collective.
class PreconditionerChoice {
 public:
  PreconditionerChoice(Jacobian jacobian, const solvers::Options& options);

  /// Call it first, after each change of the Jacobian. Returns the inverse of its diagonal, with zeros at fixed
  /// unknowns.
  const Vector& update_diagonal();
  const Vector& inverse_diagonal() const { return *jacobi_.inverse(); }

  /// Chooses again, and sets up keeping nothing.
  void rebuild();
  void update();
  bool is_due_for_rebuild() { return built_ != nullptr && built_->is_due_for_rebuild(); }
  /// After a breakdown, turns from a multigrid that nobody asked for to Jacobi. Returns whether it did.
  bool fall_back();

  const LinearOperator& active() const;
  /// `automatic` stands for the user's own.
  solvers::Preconditioner kind() const;
  std::string name() const;

 private:
  bool wants_multigrid() const;

  Jacobian jacobian_;
  solvers::Preconditioner wanted_;
  solvers::Smoother smoother_;
  solvers::Jacobi identity_, jacobi_;
  std::unique_ptr<solvers::PreconditionerBase> users_;
  std::unique_ptr<solvers::Multigrid> multigrid_;
  /// One of those two, or null while the preconditioner is Jacobi or none.
  solvers::PreconditionerBase* built_ = nullptr;
  bool has_warned_ = false;
};

}  // namespace kiln::internal
