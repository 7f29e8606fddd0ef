#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/solvers/blocks/elimination.hpp"
#include "kiln/solvers/options.hpp"
#include "kiln/solvers/preconditioner.hpp"

namespace kiln::internal {

class FieldBlock;

/// A block triangular preconditioner for a Jacobian on several fields, with constraints. It solves for one field after
/// another, in the reverse order of their elimination, and takes each one's effect from the residual of the rest.
class BlockPreconditioner : public solvers::PreconditionerBase {
 public:
  /// See FieldBlock.
  BlockPreconditioner(Jacobian jacobian, solvers::Options options, bool is_linear);
  ~BlockPreconditioner() override;

  void apply(const Vector& x, Vector& y) const override;
  void rebuild() override;
  void update() override;
  bool is_due_for_rebuild() override;
  std::string name() const override;

  /// Of the blocks with their Schur estimates, as they are solved, with zeros at fixed unknowns. It gives each
  /// unknown a scale, even where the Jacobian's own diagonal is zero.
  Vector diagonal() const;
  /// A field in which that has more zeros. The preconditioner is then singular.
  std::optional<std::string> field_without_diagonal() const;
  /// Whether some field has Jacobi's preconditioner because multigrid failed on it.
  bool has_lost_multigrid() const;

 private:
  /// Follows the Jacobian with the Schur estimates, and returns whether all blocks keep their terms and signs.
  bool keeps_structure();

  Jacobian jacobian_;
  solvers::Options options_;
  bool is_linear_, has_warned_ = false;
  std::vector<FieldRole> roles_;
  /// That which the blocks' terms read.
  const Vector* history_ = nullptr;
  std::vector<std::unique_ptr<FieldBlock>> blocks_;  ///< [role]
  mutable Vector left_;
};

}  // namespace kiln::internal
