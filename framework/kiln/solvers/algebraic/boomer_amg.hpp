// The levels of hypre's algebraic multigrid, built by one rank on the host. Its headers stay behind this one.
#pragma once

#include <memory>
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

  /// A node's components lie together.
  BoomerAmg(const LocalMatrix& rows, const Settings& settings);
  ~BoomerAmg();

  /// Level 0 is the given matrix.
  int levels() const;
  LocalMatrix matrix(int level) const;
  /// From level + 1 to level.
  LocalMatrix prolongation(int level) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace kiln::internal
