#pragma once

#include <list>
#include <optional>
#include <string>

#include "kiln/solvers/blocks/elimination.hpp"
#include "kiln/solvers/blocks/schur_estimate.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"

namespace kiln::internal {

/// An approximate inverse of one field's block on the diagonal, with a SchurEstimate added if its role asks for one.
/// The block gets the preconditioner that it would have alone. Jacobi's is too weak for one pass, so there a rough
/// Krylov solve stands for it. Everything here is collective.
class FieldBlock {
 public:
  /// The options' preconditioner is for a stiff block: automatic, multigrid or jacobi.
  FieldBlock(const Jacobian& whole, const FieldRole& role, const solvers::Options& options, bool is_linear);

  /// Follows the Jacobian with the Schur estimate, and returns whether that keeps its sign and its parts.
  bool keeps_structure();
  /// To be set up by the caller. Their inverses add up. The first has the block's diagonal; a zero block has none.
  std::list<LinearSolver>& solvers() { return solvers_; }

  /// Sets this field of y from that of x, which are vectors of the whole Jacobian.
  void apply(const Vector& x, Vector& y);

  const std::string& field() const { return field_; }
  std::string name() const;

 private:
  Space space_;
  std::string field_;
  std::optional<SchurEstimate> schur_;
  /// Multigrid and CG need a positive block.
  bool is_negated_ = false;
  bool has_inertia_ = false;
  std::list<LinearSolver> solvers_;
  Vector residual_, part_, sum_;
};

}  // namespace kiln::internal
