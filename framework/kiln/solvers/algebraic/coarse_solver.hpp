// Solvers for the assembled problem at the bottom of p-multigrid. Making and running them is collective.
#pragma once

#include <memory>
#include <span>

#include "kiln/linalg/sparse_matrix.hpp"
#include "kiln/solvers/multigrid/cycle.hpp"

namespace kiln::internal {

struct CoarseProblem {
  SparseMatrix matrix;
  std::span<const Index> fixed;  ///< This rank's rows of the identity, whose defects are ignored.
  int components = 1, dimension = 3;
  /// For a displacement, its rigid rotations: [mode][row].
  std::vector<std::vector<double>> rotations;
};

/// Every rank holds the whole matrix, in the order of global ids, and runs the cycle of hypre's hierarchy on its
/// device. The result does not depend on the partition, and a cycle takes one all-gather.
std::shared_ptr<Cycle> replicated_solver(const Runtime& runtime, const CoarseProblem& problem);

/// hypre's own cycle, on the hosts.
std::shared_ptr<Cycle> distributed_solver(const Runtime& runtime, const CoarseProblem& problem);

/// Whether a matrix of this size is solved in the first way. Too large a one is an error.
bool replicates(const Runtime& runtime, GlobalIndex rows);

}  // namespace kiln::internal
