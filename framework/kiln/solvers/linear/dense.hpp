// Small dense problems on the host, by Eigen. Its headers stay behind this one. Matrices are square: [row][column].
#pragma once

#include <vector>

namespace kiln::internal {

struct Eigensystem {
  std::vector<double> values;   ///< Ascending.
  std::vector<double> vectors;  ///< [entry][vector]
};

/// Solves K s = lambda M s for a symmetric K and a positive diagonal M, with sᵀ M s = 1.
Eigensystem eigensystem(const std::vector<double>& k, const std::vector<double>& m);

/// The inverse, or for a singular matrix one that solves every consistent system.
std::vector<double> generalized_inverse(const std::vector<double>& matrix, int size);

}  // namespace kiln::internal
