// The levels of p-multigrid. Making and updating them is collective.
#pragma once

#include <memory>
#include <optional>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/multigrid/cycle.hpp"

namespace kiln::internal {

/// A Jacobian's constraints, or an empty set.
Constraints constraints_of(const Jacobian& jacobian);

/// Degree 1, by algebraic multigrid.
class AssembledLevel : public Cycle {
 public:
  explicit AssembledLevel(Jacobian jacobian);

  void cancel(FloatVector& defect, FloatVector& x) override { solver_->cancel(defect, x); }
  bool only_queues() const override { return solver_->only_queues(); }

  void rebuild();
  /// Whether the diagonal has changed enough since then to be worth another.
  bool has_drifted();

 private:
  Jacobian jacobian_;
  bool is_replicated_;
  std::optional<Vector> diagonal_;
  std::optional<Size> last_near_version_;
  std::shared_ptr<Cycle> solver_;
};

class MatrixFreeLevel : public Level {
 public:
  MatrixFreeLevel(const Jacobian& jacobian, bool wants_schwarz, Coarser coarser);

  bool uses_schwarz() const { return uses_schwarz_; }
  /// Fits the smoother to the Jacobian's present values. Schwarz's models are kept unless it rebuilds.
  void update(bool rebuilds);

 private:
  Vector inverse_diagonal() const;

  Jacobian jacobian_;
  bool uses_schwarz_;
  FloatVector noise_;
  SharedOperator schwarz_;
};

}  // namespace kiln::internal
