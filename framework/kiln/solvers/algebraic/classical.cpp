#include "kiln/kernel/sparse/classical.hpp"

#include "kiln/solvers/algebraic/coarseners.hpp"

namespace kiln::internal {
namespace {

/// For each row and one more: the number of coarse points before it. Returns their count too.
std::pair<Array<Size>, Size> coarse_points(const Runtime& runtime, const BlockMatrix& strong) {
  const Size rows = strong.rows;
  Array<int> dependants = zeros<int>(runtime, rows), lost_in = zeros<int>(runtime, rows);
  Array<Size> ranks(runtime.device(), rows, "coarsening"), numbers = zeros<Size>(runtime, rows + 1);
  Array<sparse::Point> points(runtime.device(), rows, "coarsening");
  for_each(runtime, rows, sparse::ListByColumn{strong.read(), inout(dependants)});
  for_each(runtime, rows, sparse::RankPoints{strong.read(), in(dependants), out(ranks), out(points)});
  Array<int> has_undecided(runtime.device(), 1, "coarsening");
  int round = 0;
  do {
    ++round;
    has_undecided.zero();
    for_each(runtime, rows, sparse::ComparePoints{strong.read(), in(ranks), in(points), round, inout(lost_in)});
    for_each(
        runtime, rows,
        sparse::DecidePoints{strong.read(), in(lost_in), round, inout(points), inout(numbers), inout(has_undecided)});
  } while (has_undecided.read()[0] != 0);
  const Size count = running_sums(runtime, numbers);
  return {std::move(numbers), count};
}

/// Leaves the coarse level's components in place of this one's.
BlockMatrix interpolation(const AlgebraicLevel& level, double threshold, Array<int>& components) {
  const Runtime& runtime = level.runtime;
  const Size rows = level.size();
  const sparse::Couplings couplings{level.matrix.read(), in(level.diagonal), in(components)};
  const BlockMatrix strong = matrix_by(runtime, {rows, rows}, sparse::StrongCouplings{couplings, threshold});
  const auto [numbers, count] = coarse_points(runtime, strong);
  const sparse::Splitting splitting{in(numbers)};

  const BlockMatrix direct = matrix_by(runtime, {rows, count}, sparse::DirectWeights{strong.read(), splitting});
  const BlockMatrix whole = product(
      runtime,
      matrix_by(runtime, {rows, rows}, sparse::ExtendedWeights{couplings, strong.read(), direct.read(), splitting}),
      direct);
  if (components.size() > 0) {
    Array<int> coarse(runtime.device(), count, "coarsening");
    for_each(runtime, rows, sparse::CoarseComponents{splitting, in(components), out(coarse)});
    components = std::move(coarse);
  }
  return matrix_by(runtime, {rows, count}, sparse::LargestWeights{whole.read()});
}

}  // namespace

Coarsener classical_coarsener(const Runtime& runtime, Size rows, int components, int dimension) {
  // Lower ones cost iterations on sheared meshes. A half would be a toss-up, since a cube's couplings differ by that.
  const double threshold = dimension == 3 ? 0.6 : 0.45;
  std::vector<int> of_rows(components > 1 ? rows : 0);
  for (Size row = 0; row < std::ssize(of_rows); ++row) of_rows[row] = static_cast<int>(row % components);
  const auto present = std::make_shared<Array<int>>(runtime.device(), of_rows, "coarsening");
  return [present, threshold](const AlgebraicLevel& level) -> std::optional<Coarsening> {
    BlockMatrix prolongation = interpolation(level, threshold, *present);
    if (prolongation.columns == 0 || prolongation.columns == prolongation.rows) return std::nullopt;
    return level.coarsened(std::move(prolongation));
  };
}

}  // namespace kiln::internal
