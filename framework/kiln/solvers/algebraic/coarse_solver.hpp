// Solvers for the assembled problem at the bottom of p-multigrid. Making and running them is collective.
#pragma once

#include <memory>
#include <span>

#include "kiln/linalg/sparse_matrix.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

struct CoarseProblem {
  SparseMatrix matrix;
  std::span<const Index> fixed;  ///< This rank's rows of the identity, whose defects are ignored.
  int components = 1, dimension = 3;
  /// The near-null space, without the constants: [mode][row].
  std::vector<std::vector<double>> modes;
};

/// Whether the coarse levels can hold so many modes. hypre interpolates only as many as a displacement has rotations.
inline bool holds_modes(int components, Size modes) {
  return modes == 0 || (components == 2 && modes == 1) || (components == 3 && modes == 3);
}

/// Every rank holds the whole matrix, in the order of global ids, and runs the cycle of hypre's hierarchy on its
/// device. The result does not depend on the partition, and a cycle takes one all-gather.
std::shared_ptr<VCycle> replicated_solver(const Runtime& runtime, const CoarseProblem& problem);

/// hypre's own cycle, on the hosts.
std::shared_ptr<VCycle> distributed_solver(const Runtime& runtime, const CoarseProblem& problem);

/// Whether a matrix of this size is solved in the first way. Too large a one is an error.
bool replicates(const Runtime& runtime, GlobalIndex rows);

}  // namespace kiln::internal
