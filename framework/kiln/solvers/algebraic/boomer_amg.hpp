// hypre's algebraic multigrid, on the host. Its headers stay behind this one.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <vector>

#include "kiln/solvers/algebraic/local_matrix.hpp"

namespace kiln::internal {

class BoomerAmg {
 public:
  struct Settings {
    int components = 1, dimension = 3;
    /// Coarsening ends at this many rows or fewer, or where the matrix is all but diagonal.
    int coarsest_rows = 9;
    /// [mode][row]. The coarse levels are made to hold these as well as each component's constants.
    std::vector<std::vector<double>> modes;
  };

  /// This rank's rows follow those of lower ranks, and a node's components lie together. Collective.
  BoomerAmg(MPI_Comm ranks, Index first_row, const LocalMatrix& rows, const Settings& settings);
  ~BoomerAmg();

  /// One V-cycle for A x = b, from zero. Collective.
  void cycle(std::span<const float> b, std::span<float> x);

  /// These three give the hierarchy, if it was built on one rank. SmoothedLevel 0 is the given matrix.
  int levels() const;
  LocalMatrix matrix(int level) const;
  /// From level + 1 to level.
  LocalMatrix prolongation(int level) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace kiln::internal
