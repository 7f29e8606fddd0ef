#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "kiln/solvers/blocks/block_preconditioner.hpp"
#include "kiln/solvers/direct/direct_solver.hpp"
#include "kiln/solvers/jacobi.hpp"
#include "kiln/solvers/multigrid.hpp"

namespace kiln::internal {

/// The preconditioner that a solver's options and its planner ask for. Everything here is collective.
class PreconditionerChoice {
 public:
  PreconditionerChoice(Jacobian jacobian, const solvers::Options& options, const NullSpace& null_space, bool is_linear);

  /// Whether the Jacobian has changed so little that multigrid keeps its smoothers, and the diagonal may stay too.
  bool still_fits();
  /// Call it first, after any other change of the Jacobian. Returns the inverse of its diagonal, with zeros at fixed
  /// unknowns. For several fields that is the block preconditioner's, which this sets up.
  const Vector& update_diagonal(bool from_scratch);
  const Vector& inverse_diagonal() const { return *jacobi_.inverse(); }

  bool may_use_multigrid() const;
  /// Chooses again, and sets up keeping nothing.
  void rebuild();
  void update();
  bool is_due_for_rebuild();
  /// After a breakdown, turns from a multigrid that nobody asked for to Jacobi. Returns whether it did.
  bool fall_back();
  /// Whether it has, since the last rebuild.
  bool has_fallen_back() const { return has_fallen_back_; }
  /// The iterations after which a solve counts as stalled, if the direct solver could then take over.
  std::optional<int> patience() const;
  /// After a stall, turns to the direct solver if the choice is Kiln's and the problem is small. Returns whether it
  /// did.
  bool turn_direct();
  /// Known only to the direct solver.
  std::optional<bool> is_positive_definite() const;

  const LinearOperator& active() const;
  /// `automatic` stands for the user's own, and `multigrid` also for the block preconditioner.
  solvers::Preconditioner kind() const;
  std::string name() const;

 private:
  bool uses_multigrid() const { return built_ != nullptr && built_ == multigrid_.get(); }
  bool is_ill_conditioned() const;
  bool wants_direct() const;
  bool wants_multigrid() const;
  void rebuild_direct();
  void choose_for_fields();
  void tell(const std::string& notice);

  Jacobian jacobian_;
  const NullSpace& null_space_;
  solvers::Preconditioner wanted_;
  solvers::Smoother smoother_;
  int coarse_cycles_;
  bool is_linear_;
  bool has_fallen_back_ = false;
  solvers::Jacobi identity_, jacobi_;
  std::unique_ptr<solvers::PreconditionerBase> users_;
  std::unique_ptr<solvers::Multigrid> multigrid_;
  std::unique_ptr<DirectSolver> direct_;
  /// Several fields always have one, if only for its diagonal.
  std::unique_ptr<BlockPreconditioner> blocks_;
  /// One of those four, or null while the preconditioner is Jacobi or none.
  solvers::PreconditionerBase* built_ = nullptr;
  /// Each notice is given once.
  std::set<std::string> told_;
};

}  // namespace kiln::internal
