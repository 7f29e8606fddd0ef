#include "kiln/kernel/sparse/classical.hpp"

#include <algorithm>

#include "kiln/solvers/algebraic/coarseners.hpp"

namespace kiln::internal {
namespace {

struct CoarsePoints {
  Array<int> numbers;  ///< See sparse::Splitting. Ghosts have them too.
  KnownNodes nodes;
};

CoarsePoints coarse_points(const AlgebraicLevel& level, const BlockMatrix& strong) {
  const Runtime& runtime = level.runtime;
  const GhostLinks& links = level.links;
  const Size rows = strong.rows, known = level.nodes.size();
  const Array<GlobalIndex> listed_ids = level.nodes.ids(runtime.device());
  const sparse::Ids ids{in(listed_ids)};
  Array<int> dependants = zeros<int>(runtime, known), lost_in = zeros<int>(runtime, known);
  Array<Size> ranks(runtime.device(), known, "coarsening"), marks = zeros<Size>(runtime, rows + 1);
  Array<sparse::Point> points(runtime.device(), known, "coarsening");
  for_each(runtime, rows, sparse::ListByColumn{strong.read(), inout(dependants)});
  links.merge(dependants, std::plus());
  for_each(runtime, rows, sparse::RankPoints{strong.read(), ids, in(dependants), out(ranks), out(points)});
  links.update(ranks);
  Array<int> has_undecided(runtime.device(), 1, "coarsening");
  int round = 0;
  do {
    ++round;
    has_undecided.zero();
    links.update(points);
    for_each(runtime, rows, sparse::ComparePoints{strong.read(), ids, in(ranks), in(points), round, inout(lost_in)});
    links.merge(lost_in, std::ranges::max);
    for_each(
        runtime, rows,
        sparse::DecidePoints{strong.read(), in(lost_in), round, inout(points), inout(marks), inout(has_undecided)});
  } while (level.nodes.any(has_undecided.read()[0] != 0));

  const Size count = running_sums(runtime, marks);
  Array<int> numbers(runtime.device(), known, "coarsening");
  for_each(runtime, rows, sparse::NumberMarked{in(marks), out(numbers)});
  KnownNodes coarse = level.nodes.subset(numbers, count);
  links.update_numbers(numbers, coarse);
  return {std::move(numbers), std::move(coarse)};
}

/// Also gives the coarse level's components, if there are several.
DistributedMatrix interpolation(const AlgebraicLevel& level, double threshold, Array<int>* coarse_components) {
  const Runtime& runtime = level.runtime;
  const Size rows = level.size(), known = level.nodes.size();
  const Array<int> components =
      coarse_components != nullptr ? level.links.extended(runtime.device(), level.components) : Array<int>();
  const sparse::Couplings couplings{level.matrix.read(), in(level.diagonal), in(components)};
  DistributedMatrix strong{matrix_by(runtime, {rows, known}, sparse::StrongCouplings{couplings, threshold}),
                           level.nodes};
  const auto [numbers, coarse] = coarse_points(level, strong.local);
  const sparse::Splitting splitting{in(numbers)};

  // A fine point is interpolated through its fine neighbours, so their rows are needed too.
  DistributedMatrix direct{
      matrix_by(runtime, {rows, coarse.size()}, sparse::DirectWeights{strong.local.read(), splitting}), coarse};
  direct = with_ghost_rows(runtime, std::move(direct), level.links);
  strong = with_ghost_rows(runtime, std::move(strong), level.links);
  const sparse::ExtendedWeights extended{couplings, strong.local.read(), direct.local.read(), splitting};
  const BlockMatrix whole = product(runtime, matrix_by(runtime, {rows, known}, extended), direct.local);
  if (coarse_components != nullptr) {
    *coarse_components = {runtime.device(), coarse.owned(), "coarsening"};
    for_each(runtime, rows, sparse::CoarseComponents{splitting, in(components), out(*coarse_components)});
  }
  return {matrix_by(runtime, {rows, whole.columns}, sparse::LargestWeights{whole.read()}), std::move(direct.columns)};
}

}  // namespace

Coarsener classical_coarsener(int components, int dimension) {
  // Lower ones cost iterations on sheared meshes. A half would be a toss-up, since a cube's couplings differ by that.
  const double threshold = dimension == 3 ? 0.6 : 0.45;
  return [=](const AlgebraicLevel& level) -> std::optional<Coarsening> {
    Array<int> of_coarse;
    DistributedMatrix prolongation = interpolation(level, threshold, components > 1 ? &of_coarse : nullptr);
    if (const GlobalIndex count = prolongation.columns.total(); count == 0 || count == level.nodes.total())
      return std::nullopt;
    Coarsening next = level.coarsened(std::move(prolongation));
    next.level.components = std::move(of_coarse);
    return next;
  };
}

}  // namespace kiln::internal
