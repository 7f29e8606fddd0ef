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
  return matrix_by(level.runtime, {a.rows, a.rows}, sparse::StrongTies{a.read(), in(strengths), threshold});
}

/// Each node's aggregate, or -1 if it is tied to nothing; and their count.
std::pair<Array<int>, Size> aggregates_of(const Runtime& runtime, const BlockMatrix& ties) {
  const Size nodes = ties.rows;
  const Device& device = runtime.device();
  Array<Size> ranks(device, nodes, "coarsening"), spread(device, nodes, "coarsening");
  Array<Size> roots = zeros<Size>(runtime, nodes + 1);
  Array<int> has_undecided(device, 1, "coarsening");
  for_each(runtime, nodes, sparse::RankNodes{ties.read(), out(ranks)});
  do {
    has_undecided.zero();
    for_each(runtime, nodes, sparse::SpreadRanks{ties.read(), in(ranks), out(spread)});
    for_each(runtime, nodes,
             sparse::ChooseRoots{ties.read(), in(spread), inout(ranks), inout(roots), inout(has_undecided)});
  } while (has_undecided.read()[0] != 0);
  const Size count = running_sums(runtime, roots);

  Array<int> aggregates(device, nodes, "coarsening"), grown(device, nodes, "coarsening");
  for_each(runtime, nodes, sparse::StartAggregates{in(roots), out(aggregates)});
  for_each(runtime, nodes, sparse::GrowAggregates{ties.read(), in(aggregates), out(grown)});
  for_each(runtime, nodes, sparse::GrowAggregates{ties.read(), in(grown), out(aggregates)});
  return {std::move(aggregates), count};
}

/// Of the matrix divided by its diagonal.
double highest_eigenvalue(const AlgebraicLevel& level) {
  FloatVector start(level.runtime, level.size(), "Lanczos"), inverse = like(start, "Lanczos");
  for_each(level.runtime, level.size(), sparse::StartLanczos{in(level.diagonal), out(start), out(inverse)});
  // Each rank holds the whole level, so the sums are its own.
  constexpr Size gpu_threads = 4096;
  Array<double> sums(level.runtime.device(), level.runtime.device().is_gpu() ? gpu_threads : 1, "Lanczos");
  const auto own_dot = [&](const FloatVector& x, const FloatVector& y) {
    for_each(level.runtime, sums.size(), sparse::PartialDots{x.size(), sums.size(), in(x), in(y), out(sums)});
    return std::reduce(sums.read().begin(), sums.read().end());
  };
  const auto relax = [&](const FloatVector& r, FloatVector& z) { multiply(inverse, r, z); };
  constexpr int steps = 10;
  return lanczos<float>(*level.applied, relax, start, steps, own_dot).highest;
}

class Aggregation {
 public:
  Aggregation(Array<double> modes, int components, int count)
      : modes_(std::make_shared<Array<double>>(std::move(modes))), components_(components), count_(count) {}

  std::optional<Coarsening> operator()(const AlgebraicLevel& level) const {
    const Runtime& runtime = level.runtime;
    const BlockMatrix tentative = tentative_prolongation(level);
    if (tentative.columns == 0 || tentative.columns == tentative.rows) return std::nullopt;
    BlockMatrix smoothed = product(runtime, level.matrix, tentative);
    // A matrix with no positive eigenvalue is not smoothed. The Krylov method will find it at fault.
    const double highest = highest_eigenvalue(level), length = highest > 0 ? 4 / (3 * highest) : 0;
    for_each(runtime, level.size(),
             sparse::SmoothColumns{tentative.read(), in(level.diagonal), length, smoothed.modify()});
    return level.coarsened(std::move(smoothed));
  }

 private:
  /// The modes, cut into aggregates. Leaves the coarse level's modes in their place.
  BlockMatrix tentative_prolongation(const AlgebraicLevel& level) const {
    const Runtime& runtime = level.runtime;
    const BlockMatrix& a = level.matrix;
    const Array<double> scales = level.scales();
    const auto [aggregates, count] = aggregates_of(runtime, strong_ties(level, scales, components_));
    BlockMatrix tentative = matrix_by(runtime, {a.rows, count, a.height, count_},
                                      sparse::ModesByAggregate{in(aggregates), in(*modes_), a.height * count_});
    const ByColumn members(runtime, tentative);
    *modes_ = zeros<double>(runtime, count * count_ * count_);
    for_each(runtime, count,
             sparse::Orthonormalize{tentative.modify(), in(members.starts), in(members.entries), in(scales),
                                    inout(*modes_)});
    return tentative;
  }

  std::shared_ptr<Array<double>> modes_;
  int components_, count_;
};

}  // namespace

Coarsener aggregating_coarsener(Array<double> modes, int components, int count) {
  return Aggregation(std::move(modes), components, count);
}

}  // namespace kiln::internal
