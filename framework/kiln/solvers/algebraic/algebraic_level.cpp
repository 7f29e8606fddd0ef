#include "kiln/solvers/algebraic/algebraic_level.hpp"

#include <utility>

#include "kiln/kernel/sparse/levels.hpp"
#include "kiln/linalg/sparse/sliced_matrix.hpp"
#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {
namespace {

class DenseSolver : public VCycle {
 public:
  explicit DenseSolver(const AlgebraicLevel& level) : inverse_(level.runtime, negated_inverse(level)) {}

  void run(FloatVector& defect, FloatVector& x) override { inverse_.apply(defect, x); }
  bool only_queues() const override { return true; }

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

}  // namespace

AlgebraicLevel::AlgebraicLevel(const Runtime& runtime, BlockMatrix of)
    : runtime(runtime),
      matrix(std::move(of)),
      diagonal(runtime.device(), matrix.rows * matrix.height, "coarse diagonal"),
      applied(std::make_shared<SlicedMatrix>(runtime, matrix)) {
  for_each(runtime, size(), sparse::Diagonal{matrix.read(), out(diagonal)});
}

Coarsening AlgebraicLevel::coarsened(BlockMatrix prolongation) const {
  BlockMatrix restriction = transposed(runtime, prolongation);
  BlockMatrix galerkin = product(runtime, restriction, product(runtime, matrix, prolongation));
  AlgebraicLevel level(runtime, std::move(galerkin));
  for_each(runtime, level.size(), sparse::DropRoundOff{restriction.read(), in(diagonal), inout(level.diagonal)});
  return {std::move(restriction), std::move(prolongation), std::move(level)};
}

Array<double> AlgebraicLevel::scales() const {
  Array<double> result(runtime.device(), size(), "coarse diagonal");
  for_each(runtime, size(), sparse::UnitScales{in(diagonal), out(result)});
  return result;
}

std::shared_ptr<VCycle> algebraic_cycle(AlgebraicLevel level, const Coarsener& coarsen) {
  if (level.size() <= dense_rows) return std::make_shared<DenseSolver>(level);
  const Runtime& runtime = level.runtime;
  Chebyshev smoother = row_sum_smoother(level);
  SmoothedLevel::Coarser coarser;
  if (std::optional<Coarsening> next = coarsen(level)) {
    // The cycle needs none of the double-precision matrices, so each is let go before the next is made.
    level.matrix = {};
    coarser.restriction = std::make_shared<SlicedMatrix>(runtime, std::exchange(next->restriction, {}));
    coarser.prolongation = std::make_shared<SlicedMatrix>(runtime, std::exchange(next->prolongation, {}));
    coarser.size = next->level.size();
    coarser.cycle = algebraic_cycle(std::move(next->level), coarsen);
  }
  auto cycle = std::make_shared<SmoothedLevel>(runtime, level.size(), level.applied, std::move(coarser));
  cycle->set_smoother(std::move(smoother));
  return cycle;
}

}  // namespace kiln::internal
