// The ways to coarsen an algebraic level. Their results do not depend on how it is shared among ranks.
#pragma once

#include "kiln/solvers/algebraic/algebraic_level.hpp"

namespace kiln::internal {

/// Classical multigrid, for a matrix of numbers. It follows anisotropy well.
Coarsener classical_coarsener(int components, int dimension);

/// Smoothed aggregation, for a matrix of blocks. Its coarse levels hold so many modes of the near-null space, which
/// starts with each component's constants.
Coarsener aggregating_coarsener(int components, int modes);

}  // namespace kiln::internal
