// The levels of p-multigrid. Making and updating them is collective.
#pragma once

#include <memory>
#include <optional>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

/// A Jacobian's constraints, or an empty set.
Constraints constraints_of(const Jacobian& jacobian);

inline Space coarser_space(const Space& space) { return space.with_degree(space.degree() / 2); }

/// Degree 1, by algebraic multigrid.
class AssembledLevel : public VCycle {
 public:
  AssembledLevel(Jacobian jacobian, int cycles);

  void run(FloatVector& defect, FloatVector& x) override { solver_->cycle->run(defect, x); }

  const Jacobian& jacobian() const { return jacobian_; }
  void rebuild();
  /// Whether the diagonal has changed enough since then to be worth another.
  bool has_drifted();

 private:
  Jacobian jacobian_;
  int cycles_;
  /// The last version of the Jacobian that had not drifted, which saves working its diagonal out twice.
  std::optional<Size> last_near_version_;
  std::optional<CoarseSolver> solver_;
};

class MatrixFreeLevel : public SmoothedLevel {
 public:
  MatrixFreeLevel(const Jacobian& jacobian, bool wants_schwarz, Coarser coarser);

  const Jacobian& jacobian() const { return jacobian_; }
  bool uses_schwarz() const { return uses_schwarz_; }
  /// Renews the diagonal, from `inverse` unless that is null. Schwarz's models are kept unless it rebuilds.
  void update_relaxation(bool rebuilds, const Vector* inverse);
  /// Follows that with a new eigenvalue, and returns true, unless the last one still holds. If it `remembers`, it notes
  /// the Jacobian's response to a random vector, so that later calls have something to compare with.
  bool fit_polynomial(bool rebuilds, bool remembers);
  /// Whether any row has changed by more than a small share of its diagonal. That costs one apply.
  bool has_changed();

 private:
  Vector inverse_diagonal() const;
  FloatVector response() const;

  Jacobian jacobian_;
  bool uses_schwarz_;
  FloatVector lanczos_start_, inverse_diagonal_;
  std::shared_ptr<const Relaxation> schwarz_;
  std::optional<FloatVector> response_;
  /// The response over the diagonal, when the eigenvalue was last estimated.
  std::optional<FloatVector> fitted_response_;
};

}  // namespace kiln::internal
