// The ways to coarsen an algebraic level. Nothing here is collective.
#pragma once

#include "kiln/solvers/algebraic/algebraic_level.hpp"

namespace kiln::internal {

/// Classical multigrid, for a matrix of numbers whose rows take the components in turn. It follows anisotropy well.
Coarsener classical_coarsener(const Runtime& runtime, Size rows, int components, int dimension);

/// Smoothed aggregation, for a matrix of blocks. Its coarse levels hold the near-null space, which is
/// [node][component][mode] and starts with each component's constants.
Coarsener aggregating_coarsener(Array<double> modes, int components, int count);

}  // namespace kiln::internal
