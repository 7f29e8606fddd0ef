// hypre's algebraic multigrid, on the host. Its headers stay behind this one.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <vector>

#include "kiln/solvers/local_matrix.hpp"

namespace kiln::internal {

class BoomerAmg {
 public:
  /// This rank's rows follow those of lower ranks, and a node's components lie together. Coarsening ends at
  /// `coarsest_rows` or fewer, or where the matrix is all but diagonal. Collective.
  BoomerAmg(MPI_Comm ranks, Index first_row, const LocalMatrix& rows, int components, int dimension, int coarsest_rows);
  ~BoomerAmg();

  /// One V-cycle for A x = b, from zero. Collective.
  void cycle(std::span<const float> b, std::span<float> x);

  /// These three give the hierarchy, if it was built on one rank. Level 0 is the given matrix.
  int levels() const;
  LocalMatrix matrix(int level) const;
  /// From level + 1 to level.
  LocalMatrix prolongation(int level) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace kiln::internal
