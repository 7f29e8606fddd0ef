#include "kiln/solvers/algebraic/hypre_problem.hpp"

#include <cmath>
#include <numeric>
#include <utility>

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

struct HasTold {
  explicit HasTold(const Runtime& /*runtime*/) {}
  bool of_modes = false;
};

}  // namespace

HypreProblem::HypreProblem(const Jacobian& jacobian)
    : matrix(jacobian.matrix()),
      diagonal(diagonal_of(jacobian.space().runtime(), matrix)),
      components(jacobian.space().components()),
      dimension(jacobian.space().dimension()),
      modes(jacobian.near_null_space()) {
  matrix = usable_part(std::move(matrix), diagonal.read());
  // hypre interpolates only as many modes as a displacement has rotations.
  if (modes.empty() || (components == 2 && modes.size() == 1) || (components == 3 && modes.size() == 3)) return;
  const Runtime& runtime = jacobian.space().runtime();
  if (!std::exchange(runtime.attached<HasTold>().of_modes, true)) {
    runtime.log().notice(
        "hypre's coarse levels hold a near-null space of 1 mode for 2 components, or of 3 for 3. This one has {} for "
        "{}, so they hold only constants, and solves may take more iterations.",
        modes.size(), components);
  }
  modes.clear();
}

}  // namespace kiln::internal
