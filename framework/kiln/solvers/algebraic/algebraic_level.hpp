// The levels of an algebraic hierarchy, on the devices. Large ones are shared among the ranks, and everything here is
// then collective. Small ones are repeated on every rank, which saves messages.
#pragma once

#include <functional>
#include <memory>

#include "kiln/linalg/sparse/distributed_matrix.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

/// A matrix of this many rows of numbers, or fewer, is inverted.
constexpr int dense_rows = 200;

struct Coarsening;

struct AlgebraicLevel {
  /// Works the diagonal out.
  AlgebraicLevel(const Runtime& runtime, DistributedMatrix of);

  /// The next level is the Galerkin product, with the prolongation's transpose to restrict.
  Coarsening coarsened(DistributedMatrix prolongation) const;

  /// Of this rank's vectors.
  Size size() const { return diagonal.size(); }
  /// See sparse::UnitScales. Ghosts have them too.
  Array<double> scales() const;

  Runtime runtime;
  BlockMatrix matrix;
  /// The matrix's columns. The own ones are its rows.
  KnownNodes nodes;
  GhostLinks links;
  /// An unknown that has a zero here is left alone.
  Array<double> diagonal;
  /// The matrix as the cycle applies it.
  SharedOperator applied;

  /// For classical coarsening of several components: [own row], which component it is.
  Array<int> components;
  /// For aggregation, the near-null space: [own node][line of its blocks][mode].
  Array<double> modes;
};

struct Coarsening {
  SharedOperator restriction, prolongation;
  AlgebraicLevel level;
};

/// Gives the next level, or nothing where there is none. It is called for each level in turn.
using Coarsener = std::function<std::optional<Coarsening>(const AlgebraicLevel&)>;

/// Levels whose matrices hold at most `most_repeated` numbers go to every rank.
std::shared_ptr<VCycle> algebraic_cycle(AlgebraicLevel level, const Coarsener& coarsen, Size most_repeated = 0);

}  // namespace kiln::internal
