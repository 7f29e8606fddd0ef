#include "kiln/solvers/multigrid/degree_levels.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/multigrid/schwarz.hpp"

namespace kiln::internal {

namespace {

Vector diagonal_of(const Runtime& runtime, const SparseMatrix& matrix) {
  Vector diagonal(runtime, std::ssize(matrix.row_ids), "coarse diagonal");
  const std::span<double> values = diagonal.write();
  for (Size row = 0; row < diagonal.size(); ++row) {
    values[row] = 0;
    for (Size k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
      if (matrix.columns[k] == matrix.row_ids[row]) values[row] = matrix.values[k];
    }
  }
  return diagonal;
}

// hypre takes neither a zero or missing diagonal nor a NaN, so such rows become the identity's. The Krylov method will
// report them, if they matter.
SparseMatrix usable_part(SparseMatrix matrix, std::span<const double> diagonal) {
  const auto is_usable = [&](Size row) {
    const double* values = matrix.values.data();
    const double total = std::accumulate(values + matrix.row_starts[row], values + matrix.row_starts[row + 1], 0.0);
    return diagonal[row] != 0 && std::isfinite(total);
  };
  Size sound_rows = 0;
  while (sound_rows < std::ssize(diagonal) && is_usable(sound_rows)) ++sound_rows;
  if (sound_rows == std::ssize(diagonal)) return matrix;

  SparseMatrix usable{matrix.global_rows, matrix.global_columns, matrix.row_ids, {0}};
  for (Size row = 0; row < std::ssize(diagonal); ++row) {
    const Size first = matrix.row_starts[row], end = matrix.row_starts[row + 1];
    if (is_usable(row)) {
      usable.columns.insert(usable.columns.end(), matrix.columns.begin() + first, matrix.columns.begin() + end);
      usable.values.insert(usable.values.end(), matrix.values.begin() + first, matrix.values.begin() + end);
    } else {
      usable.columns.push_back(matrix.row_ids[row]);
      usable.values.push_back(1);
    }
    usable.row_starts.push_back(std::ssize(usable.columns));
  }
  return usable;
}

struct Polynomial {
  int degree;
  double share;  ///< Of the highest eigenvalue, down to which it smooths.
};

// Where Schwarz's models fit, as on a box, the highest eigenvalue is below 2 and little smoothing is needed.
Polynomial polynomial_for(bool uses_schwarz, double highest) {
  if (!uses_schwarz) return {4, 0.04};
  return highest < 2.3 ? Polynomial{2, 0.17} : Polynomial{5, 0.015};
}

}  // namespace

Constraints constraints_of(const Jacobian& jacobian) {
  return jacobian.constraints() ? *jacobian.constraints() : Constraints(jacobian.space());
}

AssembledLevel::AssembledLevel(Jacobian jacobian)
    : jacobian_(std::move(jacobian)),
      is_replicated_(replicates(jacobian_.space().runtime(), jacobian_.space().global_size())) {}

void AssembledLevel::rebuild() {
  const Space& space = jacobian_.space();
  const auto region = space.runtime().time("coarse");
  const Constraints constraints = constraints_of(jacobian_);
  CoarseProblem problem{jacobian_.matrix(), constraints.fixed(), space.components(), space.dimension(),
                        jacobian_.near_null_space()};
  if (!holds_modes(space.components(), std::ssize(problem.modes))) {
    if (!solver_) {
      space.runtime().log().notice(
          "multigrid's coarsest levels hold a near-null space of 1 mode for 2 components, or of 3 for 3. This one has "
          "{} "
          "for {}, so they hold only constants, and solves may take more iterations.",
          problem.modes.size(), space.components());
    }
    problem.modes.clear();
  }
  diagonal_ = diagonal_of(space.runtime(), problem.matrix);
  problem.matrix = usable_part(std::move(problem.matrix), diagonal_->read());
  solver_ = (is_replicated_ ? replicated_solver : distributed_solver)(space.runtime(), problem);
}

bool AssembledLevel::has_drifted() {
  if (last_near_version_ == jacobian_.version()) return false;
  const Vector now = jacobian_.diagonal();
  // On a GPU a rebuild costs as much as dozens of solves, and a stale level only some iterations in each.
  const auto [small, large] = now.runtime().device().is_gpu() ? std::pair(1.9, 8.0) : std::pair(1.5, 3.0);
  const auto [changed, much_changed, all] =
      reduce(now.runtime(), now.size(), kernel::CountChanges{small, large, in(*diagonal_), in(now)});
  if (changed > all / 2 || much_changed > 0) return true;
  last_near_version_ = jacobian_.version();
  return false;
}

MatrixFreeLevel::MatrixFreeLevel(const Jacobian& jacobian, bool wants_schwarz, Coarser coarser)
    : SmoothedLevel(jacobian.space().runtime(), jacobian.space().size(), std::make_shared<Jacobian>(jacobian),
                    std::move(coarser)),
      jacobian_(jacobian),
      uses_schwarz_(wants_schwarz && Schwarz::suits(jacobian.space())),
      lanczos_start_(random_vector(constraints_of(jacobian))) {}

void MatrixFreeLevel::update(bool rebuilds) {
  Chebyshev smoother;
  if (uses_schwarz_) {
    if (rebuilds) schwarz_ = std::make_shared<Schwarz>(jacobian_, inverse_diagonal());
    smoother.approximate_inverse = schwarz_;
  } else {
    copy(inverse_diagonal(), smoother.inverse_diagonal.emplace(like(lanczos_start_, "multigrid diagonal")));
  }
  const auto relax = [&](const FloatVector& r, FloatVector& z) {
    uses_schwarz_ ? schwarz_->apply(r, z) : multiply(*smoother.inverse_diagonal, r, z);
  };
  constexpr int lanczos_steps = 16;
  constexpr double margin = 1.1;
  const double highest = lanczos<float>(jacobian_, relax, lanczos_start_, lanczos_steps).highest;
  const auto [degree, share] = polynomial_for(uses_schwarz_, highest);
  smoother.degree = degree;
  // With no positive eigenvalue there is nothing to smooth, or the Krylov method will find the operator at fault.
  smoother.highest = highest > 0 ? margin * highest : 1;
  smoother.lowest = share * smoother.highest;
  set_smoother(std::move(smoother));
}

Vector MatrixFreeLevel::inverse_diagonal() const {
  Vector inverse = jacobian_.diagonal();
  invert(inverse);
  constraints_of(jacobian_).fill(inverse);
  return inverse;
}

}  // namespace kiln::internal
