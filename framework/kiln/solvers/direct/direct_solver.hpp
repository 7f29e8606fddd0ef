#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/direct/factorization.hpp"
#include "kiln/solvers/jacobi.hpp"
#include "kiln/solvers/linear/null_space.hpp"
#include "kiln/solvers/preconditioner.hpp"

namespace kiln::internal {

/// The factors of the assembled Jacobian, as a preconditioner: the Krylov method then refines the solution against the
/// matrix-free operator. The first rank holds them, in the order of global ids, so the partition has no effect.
class DirectSolver : public solvers::PreconditionerBase {
 public:
  /// Of all element matrices together, which are assembled before their zeros are known.
  static double matrix_entries(const Space& space);
  /// Whether it is quick enough to be taken without being asked for.
  static bool is_affordable(const Space& space);

  /// Too large a problem is an error. The null space must be the Jacobian's at each rebuild, and so must `jacobi`,
  /// whose diagonal gives several fields their scales.
  DirectSolver(Jacobian jacobian, const NullSpace& null_space, const solvers::Jacobi& jacobi);

  void rebuild() override;
  void apply(const Vector& x, Vector& y) const override;
  std::string name() const override { return "a direct solver"; }

  bool is_positive_definite() const { return is_positive_definite_; }

 private:
  Jacobian jacobian_;
  const NullSpace& null_space_;
  const solvers::Jacobi& jacobi_;
  std::vector<GlobalIndex> row_ids_;
  std::vector<Index> sources_;  ///< See WholeMatrix.
  std::optional<Factorization> factors_;
  bool is_positive_definite_ = false;
};

}  // namespace kiln::internal
