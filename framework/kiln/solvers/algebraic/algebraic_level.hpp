// The levels of an algebraic hierarchy, which one rank holds whole, on its device.
#pragma once

#include <functional>
#include <memory>

#include "kiln/linalg/sparse/block_matrix.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

/// A matrix of this many rows of numbers, or fewer, is inverted.
constexpr int dense_rows = 200;

struct Coarsening;

struct AlgebraicLevel {
  /// Works the diagonal out.
  AlgebraicLevel(const Runtime& runtime, BlockMatrix of);

  /// The next level is the Galerkin product, with the prolongation's transpose to restrict.
  Coarsening coarsened(BlockMatrix prolongation) const;

  Size size() const { return diagonal.size(); }
  /// See sparse::UnitScales.
  Array<double> scales() const;

  Runtime runtime;
  BlockMatrix matrix;
  /// An unknown that has a zero here is left alone.
  Array<double> diagonal;
  /// The matrix as the cycle applies it.
  SharedOperator applied;
};

struct Coarsening {
  BlockMatrix restriction, prolongation;
  AlgebraicLevel level;
};

/// Gives the next level, or nothing where there is none. It is called for each level in turn.
using Coarsener = std::function<std::optional<Coarsening>(const AlgebraicLevel&)>;

std::shared_ptr<VCycle> algebraic_cycle(AlgebraicLevel level, const Coarsener& coarsen);

}  // namespace kiln::internal
