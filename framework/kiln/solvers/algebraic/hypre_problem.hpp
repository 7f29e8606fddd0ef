#pragma once

#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// This rank's part of a Jacobian, on the host and in a form that hypre takes. Making it is collective.
struct HypreProblem {
  explicit HypreProblem(const Jacobian& jacobian);

  SparseMatrix matrix;
  Vector diagonal;
  int components, dimension;
  /// The near-null space, without the constants: [mode][row].
  std::vector<std::vector<double>> modes;
};

}  // namespace kiln::internal
