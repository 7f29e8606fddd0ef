#include "kiln/solvers/algebraic/algebraic_level.hpp"

#include <utility>

#include "kiln/kernel/sparse/levels.hpp"
#include "kiln/linalg/sparse/distributed_operator.hpp"
#include "kiln/linalg/sparse/sliced_matrix.hpp"
#include "kiln/solvers/algebraic/reordered_cycle.hpp"
#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {
namespace {

class DenseSolver : public VCycle {
 public:
  explicit DenseSolver(const AlgebraicLevel& level) : inverse_(level.runtime, negated_inverse(level)) {}

  void run(FloatVector& defect, FloatVector& x) override { inverse_.apply(defect, x); }

 private:
  static std::vector<double> dense(const AlgebraicLevel& level) {
    const BlockMatrix& a = level.matrix;
    const sparse::Rows rows{a.starts.read().data(), a.indices.read().data(), a.values.read().data(), a.height, a.width};
    const std::span<const double> diagonal = level.diagonal.read();
    std::vector<double> entries(level.size() * level.size());
    for (Size row = 0; row < level.size(); ++row) {
      for (Size k = rows.starts[row / a.height]; k < rows.starts[row / a.height + 1]; ++k) {
        for (Size c = 0, column = Size{rows.columns[k]} * a.width; c < a.width; ++c, ++column) {
          if (diagonal[row] == 0 || diagonal[column] == 0) continue;
          entries[row * level.size() + column] = rows.line(k, static_cast<int>(row % a.height))[c];
        }
      }
    }
    return entries;
  }

  // As one block.
  static BlockMatrix negated_inverse(const AlgebraicLevel& level) {
    const int size = static_cast<int>(level.size());
    std::vector<double> inverse = generalized_inverse(dense(level), size);
    for (double& entry : inverse) entry = -entry;
    const Device& device = level.runtime.device();
    return {1,
            1,
            size,
            size,
            {device, std::vector<Size>{0, 1}, "inverse"},
            zeros<Index>(level.runtime, 1),
            {device, inverse, "inverse"}};
  }

  SlicedMatrix inverse_;
};

Chebyshev row_sum_smoother(const AlgebraicLevel& level) {
  FloatVector inverse(level.runtime, level.size(), "coarse diagonal");
  for_each(level.runtime, level.size(), sparse::InverseRowSums{level.matrix.read(), in(level.scales()), out(inverse)});
  return {.degree = 3, .lowest = 0.1, .highest = 1, .inverse_diagonal = std::move(inverse)};
}

std::shared_ptr<VCycle> repeated_cycle(const AlgebraicLevel& shared, const Coarsener& coarsen) {
  const Runtime& runtime = shared.runtime;
  const Gathering gathering(shared.nodes);
  AlgebraicLevel level(runtime, DistributedMatrix::whole(gathering.matrix(runtime, shared.matrix, shared.nodes)));
  level.diagonal = gathering.values(runtime.device(), shared.diagonal);
  level.components = gathering.values(runtime.device(), shared.components);
  level.modes = gathering.values(runtime.device(), shared.modes);

  const int height = shared.matrix.height;
  std::vector<Index> places(shared.size());
  for (Index row = 0; row < shared.size(); ++row) {
    places[row] = gathering.number_of(shared.nodes.address_of(row / height).id) * height + row % height;
  }
  auto cycle = ReorderedCycle::gathering(runtime, places, level.size());
  runtime.communicator().agree([&] { cycle->inner = algebraic_cycle(std::move(level), coarsen); });
  return cycle;
}

}  // namespace

AlgebraicLevel::AlgebraicLevel(const Runtime& runtime, DistributedMatrix of)
    : runtime(runtime),
      matrix(std::move(of.local)),
      nodes(std::move(of.columns)),
      links(nodes),
      diagonal(runtime.device(), matrix.rows * matrix.height, "coarse diagonal"),
      applied(as_operator(runtime, matrix, links)) {
  for_each(runtime, size(), sparse::Diagonal{matrix.read(), out(diagonal)});
}

Coarsening AlgebraicLevel::coarsened(DistributedMatrix prolongation) const {
  prolongation = compacted(std::move(prolongation));
  SharedOperator up = as_operator(runtime, prolongation.local, GhostLinks(prolongation.columns));
  const DistributedMatrix restriction = transposed(runtime, prolongation, nodes);
  const GhostLinks reach(restriction.columns);
  DistributedMatrix applied_to = product(runtime, matrix, links, std::move(prolongation));
  AlgebraicLevel level(runtime, compacted(product(runtime, restriction.local, reach, std::move(applied_to))));
  const Array<double> fine = reach.extended(runtime.device(), diagonal, matrix.height);
  for_each(runtime, level.size(), sparse::DropRoundOff{restriction.local.read(), in(fine), inout(level.diagonal)});
  return {as_operator(runtime, restriction.local, reach), std::move(up), std::move(level)};
}

Array<double> AlgebraicLevel::scales() const {
  Array<double> result(runtime.device(), nodes.size() * matrix.height, "coarse diagonal");
  for_each(runtime, size(), sparse::UnitScales{in(diagonal), out(result)});
  links.update(result, matrix.height);
  return result;
}

std::shared_ptr<VCycle> algebraic_cycle(AlgebraicLevel level, const Coarsener& coarsen, Size most_repeated) {
  const Runtime& runtime = level.runtime;
  const bool is_tiny = level.nodes.total() * level.matrix.height <= dense_rows;
  if (level.nodes.is_distributed()) {
    if (is_tiny || runtime.communicator().sum(level.matrix.values.size()) <= most_repeated)
      return repeated_cycle(level, coarsen);
  } else if (is_tiny) {
    return std::make_shared<DenseSolver>(level);
  }
  Chebyshev smoother = row_sum_smoother(level);
  SmoothedLevel::Coarser coarser;
  if (std::optional<Coarsening> next = coarsen(level)) {
    // The cycle needs none of the double-precision matrices, so each is let go before the next is made.
    level.matrix = {};
    level.modes = {};
    coarser = {nullptr, next->restriction, next->prolongation, next->level.size()};
    coarser.cycle = algebraic_cycle(std::move(next->level), coarsen, most_repeated);
  }
  auto cycle = std::make_shared<SmoothedLevel>(runtime, level.size(), level.applied, std::move(coarser));
  cycle->set_smoother(std::move(smoother));
  return cycle;
}

}  // namespace kiln::internal
