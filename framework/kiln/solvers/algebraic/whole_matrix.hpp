#pragma once

#include <vector>

#include "kiln/linalg/sparse_matrix.hpp"
#include "kiln/solvers/algebraic/local_matrix.hpp"

namespace kiln::internal {

struct WholeMatrix {
  /// In the order of global ids, so that it does not depend on the partition.
  LocalMatrix matrix;
  /// [global id]: the place of that row among all ranks' rows, taken rank after rank.
  std::vector<Index> sources;
};

/// Gives every rank all rows. Collective.
WholeMatrix whole_matrix(const Communicator& ranks, const SparseMatrix& mine);

}  // namespace kiln::internal
