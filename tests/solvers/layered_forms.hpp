// Weak forms on a bar of three layers, whose exact solutions are in the space of degree 2. A load on the far end is
// written as a constant flux or stress, which needs no term on the boundary.
#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace forms {

using namespace kiln;

KILN_INLINE auto in_layer(const double (&values)[3], const auto& share_of_length) {
  return select(3 * share_of_length < 1, values[0], select(3 * share_of_length < 2, values[1], values[2]));
}

struct LayeredHeat {
  static constexpr bool is_linear = true, varies_in_time = false;
  double length = 1, stiffness[3] = {1, 1, 1}, load = 0;
  KILN_FIELDS(length, stiffness, load)

  auto operator()(const auto& at) const {
    return Integrand{Zero{}, in_layer(stiffness, at.x[0] / length) * at.grad_u - Vec<double, 2>{load, 0}};
  }
};

/// With Poisson's ratio 0, pulled and bent.
struct LayeredBeam {
  static constexpr bool is_linear = true, varies_in_time = false;
  double length = 1, stiffness[3] = {1, 1, 1}, load = 0, bending = 0;
  KILN_FIELDS(length, stiffness, load, bending)

  auto operator()(const auto& at) const {
    auto stress = in_layer(stiffness, at.x[0] / length) * symmetric_part(at.grad_u);
    stress[0][0] -= load - bending * at.x[1];
    return Integrand{Zero{}, stress};
  }
};

/// Heat, and a species b of another unit and scale with b³ + b = 10. `coupling` lets an error in the first drive it.
struct LayeredPair {
  double length = 1, stiffness[3] = {1, 1, 1}, load = 1, unit = 1, scale = 1, coupling = 0;
  KILN_FIELDS(length, stiffness, load, unit, scale, coupling)

  auto operator()(const auto& at) const {
    const auto excess = in_layer(stiffness, at.x[0] / length) * at.grad_u[0] - Vec<double, 2>{load, 0};
    const auto b = at.u[1] / unit;
    return Integrand{Vec{0 * b, scale * (b * b * b + b - 10 + coupling * excess[0] / load)},
                     Vec{excess, scale * length * length / unit * at.grad_u[1]}};
  }
};

}  // namespace forms
