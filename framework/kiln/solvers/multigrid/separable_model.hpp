// Each element's part of an operator, approximated as mass * M⊗M⊗M + the sum over directions of stiffness * K⊗M⊗M.
#pragma once

#include <array>
#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// The 1D matrices on [-1, 1], by the Gauss-Lobatto rule.
struct LineMatrices {
  explicit LineMatrices(int degree);

  int size;
  std::vector<double> points;
  std::vector<double> mass;       ///< The diagonal.
  std::vector<double> stiffness;  ///< [row][column]
};

struct SeparableModel {
  double mass = 0;
  std::array<double, 3> stiffness = {};
};

/// Fits models, [element][component], to the energies of functions that vanish on the elements' faces. That needs a
/// degree of 3 or more, and nothing of the physics. Collective.
std::vector<SeparableModel> fit_models(const Jacobian& jacobian);

}  // namespace kiln::internal
