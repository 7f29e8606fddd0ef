#include "kiln/kernel/sparse/aggregation.hpp"

#include <numeric>

#include "kiln/kernel/sparse/levels.hpp"
#include "kiln/solvers/algebraic/coarseners.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"

namespace kiln::internal {
namespace {

BlockMatrix strong_ties(const AlgebraicLevel& level, const Array<double>& scales, int components) {
  const BlockMatrix& a = level.matrix;
  Array<float> strengths(level.runtime.device(), a.entries(), "coarsening");
  for_each(level.runtime, a.rows, sparse::BlockStrengths{a.read(), in(scales), components, out(strengths)});
  // Higher ones follow thin elements better, but their small aggregates make dense coarse levels.
  constexpr float threshold = 0.25F;
  return matrix_by(level.runtime, {a.rows, a.columns}, sparse::StrongTies{a.read(), in(strengths), threshold});
}

struct Aggregates {
  Array<int> of_nodes;  ///< -1 for a node that is tied to nothing.
  KnownNodes nodes;     ///< An aggregate belongs to its root's rank.
};

Aggregates aggregates_of(const AlgebraicLevel& level, const BlockMatrix& ties) {
  const Runtime& runtime = level.runtime;
  const Size nodes = ties.rows, known = level.nodes.size();
  const Device& device = runtime.device();
  Array<Size> ranks(device, known, "coarsening"), spread(device, known, "coarsening");
  Array<Size> roots = zeros<Size>(runtime, nodes + 1);
  Array<int> has_undecided(device, 1, "coarsening");
  const Array<GlobalIndex> ids = level.nodes.ids(device);
  for_each(runtime, nodes, sparse::RankNodes{ties.read(), {in(ids)}, out(ranks)});
  do {
    has_undecided.zero();
    level.links.update(ranks);
    for_each(runtime, nodes, sparse::SpreadRanks{ties.read(), in(ranks), out(spread)});
    level.links.update(spread);
    for_each(runtime, nodes,
             sparse::ChooseRoots{ties.read(), in(spread), inout(ranks), inout(roots), inout(has_undecided)});
  } while (level.nodes.any(has_undecided.read()[0] != 0));
  const Size count = running_sums(runtime, roots);

  Array<int> aggregates(device, known, "coarsening"), grown(device, known, "coarsening");
  for_each(runtime, nodes, sparse::NumberMarked{in(roots), out(aggregates)});
  KnownNodes coarse = level.nodes.subset(aggregates, count);
  for (int ring = 0; ring < 2; ++ring) {
    level.links.update_numbers(aggregates, coarse);
    for_each(runtime, nodes, sparse::GrowAggregates{ties.read(), in(aggregates), out(grown)});
    std::swap(aggregates, grown);
  }
  return {std::move(aggregates), std::move(coarse)};
}

/// Of the matrix divided by its diagonal.
double highest_eigenvalue(const AlgebraicLevel& level) {
  FloatVector start(level.runtime, level.size(), "Lanczos"), inverse = like(start, "Lanczos");
  const Array<GlobalIndex> ids = level.nodes.ids(level.runtime.device());
  for_each(level.runtime, level.size(),
           sparse::StartLanczos{{in(ids)}, level.matrix.height, in(level.diagonal), out(start), out(inverse)});
  const auto relax = [&](const FloatVector& r, FloatVector& z) { multiply(inverse, r, z); };
  constexpr int steps = 10;
  if (level.nodes.is_distributed()) return lanczos<float>(*level.applied, relax, start, steps).highest;

  // Each rank holds the whole level, so the sums are its own.
  constexpr Size gpu_threads = 4096;
  Array<double> sums(level.runtime.device(), level.runtime.device().is_gpu() ? gpu_threads : 1, "Lanczos");
  const auto own_dot = [&](const FloatVector& x, const FloatVector& y) {
    for_each(level.runtime, sums.size(), sparse::PartialDots{x.size(), sums.size(), in(x), in(y), out(sums)});
    return std::reduce(sums.read().begin(), sums.read().end());
  };
  return lanczos<float>(*level.applied, relax, start, steps, own_dot).highest;
}

/// The modes, cut into aggregates. Also gives the coarse level's modes.
DistributedMatrix tentative_prolongation(const AlgebraicLevel& level, int components, int count,
                                         Array<double>& coarse_modes) {
  const Runtime& runtime = level.runtime;
  const BlockMatrix& a = level.matrix;
  const auto [aggregates, coarse] = aggregates_of(level, strong_ties(level, level.scales(), components));
  const sparse::ModesByAggregate cut{in(aggregates), in(level.modes), a.height * count};
  DistributedMatrix by_aggregate =
      transposed(runtime, {matrix_by(runtime, {a.rows, coarse.size(), a.height, count}, cut), coarse}, level.nodes);
  const Array<double> diagonal = GhostLinks(by_aggregate.columns).extended(runtime.device(), level.diagonal, a.height);
  coarse_modes = zeros<double>(runtime, coarse.owned() * count * count);
  for_each(runtime, coarse.owned(),
           sparse::Orthonormalize{by_aggregate.local.modify(), in(diagonal), inout(coarse_modes)});
  return transposed(runtime, by_aggregate, coarse);
}

DistributedMatrix smoothed(const AlgebraicLevel& level, const DistributedMatrix& tentative) {
  DistributedMatrix result = product(level.runtime, level.matrix, level.links, tentative.share());
  // A matrix with no positive eigenvalue is not smoothed. The Krylov method will find it at fault.
  const double highest = highest_eigenvalue(level), length = highest > 0 ? 4 / (3 * highest) : 0;
  for_each(level.runtime, level.size(),
           sparse::SmoothColumns{tentative.local.read(), in(level.diagonal), length, result.local.modify()});
  return result;
}

}  // namespace

Coarsener aggregating_coarsener(int components, int modes) {
  return [=](const AlgebraicLevel& level) -> std::optional<Coarsening> {
    Array<double> coarse_modes;
    DistributedMatrix prolongation = tentative_prolongation(level, components, modes, coarse_modes);
    if (const GlobalIndex count = prolongation.columns.total(); count == 0 || count == level.nodes.total())
      return std::nullopt;
    prolongation = smoothed(level, prolongation);
    Coarsening next = level.coarsened(std::move(prolongation));
    next.level.modes = std::move(coarse_modes);
    return next;
  };
}

}  // namespace kiln::internal
