// The terms of a splitting scheme for incompressible flow of density 1, with v and q as the test functions of the
// velocity and the pressure. All but the first are general QFunctions: their gradients are in the reference element,
// whose map has the given Jacobian.
#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// u' v + viscosity grad u : grad v
struct ViscousStep {
  static constexpr bool is_linear = true, is_componentwise = true, varies_in_time = false;
  double viscosity = 1;
  KILN_FIELDS(viscosity)

  auto operator()(const auto& at) const { return Integrand{at.u_t, viscosity * at.grad_u}; }
};

/// (u . grad c) v, for a scalar or a vector c.
struct Advection {
  auto operator()(const auto& jacobian, const auto& weight, const auto& u, const auto& grad_c) const {
    const auto flux = weight * (adjugate(jacobian) * u);
    if constexpr (requires { grad_c[0][0]; }) {
      return grad_c * flux;
    } else {
      return dot(grad_c, flux);
    }
  }
};

/// grad p . v
struct PressureGradient {
  static constexpr bool is_linear = true;

  auto operator()(const auto& jacobian, const auto& weight, const auto& grad_p) const {
    return (weight * grad_p) * adjugate(jacobian);
  }
};

/// -p n . v on faces. With it, the term above is -p div v there.
struct PressureOnFaces {
  static constexpr bool is_linear = true;

  auto operator()(const auto& normal, const auto& measure, const auto& p) const { return (-measure * p) * normal; }
};

/// a . grad q, which is -div a q apart from the boundary.
struct WeakDivergence {
  static constexpr bool is_linear = true;

  auto operator()(const auto& jacobian, const auto& weight, const auto& a) const {
    return adjugate(jacobian) * (weight * a);
  }
};

/// The velocity's gradient in physical space, extrapolated from two earlier steps.
KILN_INLINE auto gradient_ahead(const auto& jacobian, const auto& last, const auto& before, double lead) {
  return (last + lead * (last - before)) * inverse(jacobian);
}

/// What the pressure's equation has where the velocity is given: shift u . n q, and viscosity curl curl u . grad q.
/// By parts the latter is viscosity (n x curl u) . grad q on the faces, which needs no second derivatives.
struct PressureAtWalls {
  static constexpr bool is_linear = true;
  double viscosity = 1, shift = 0, lead = 0;
  KILN_FIELDS(viscosity, shift, lead)

  auto operator()(const auto& jacobian, const auto& normal, const auto& measure, const auto& u, const auto& grad_last,
                  const auto& grad_before) const {
    const auto gradient = gradient_ahead(jacobian, grad_last, grad_before, lead);
    const auto n_cross_curl = normal * gradient - gradient * normal;
    return Outputs{measure * shift * dot(u, normal), inverse(jacobian) * (measure * viscosity * n_cross_curl)};
  }
};

/// viscosity (n . du/dn - 2/3 div u) q, the pressure at an outflow. The last term holds the divergence at zero there.
/// In a long step an error e in this pressure gives a divergence of 3 e / (2 viscosity), so the factor takes just that
/// error away. With a factor of 1, extrapolation would make it grow.
struct PressureAtOutflow {
  double viscosity = 1, lead = 0;
  KILN_FIELDS(viscosity, lead)

  auto operator()(const auto& jacobian, const auto& normal, const auto& measure, const auto& grad_last,
                  const auto& grad_before) const {
    const auto gradient = gradient_ahead(jacobian, grad_last, grad_before, lead);
    return measure * viscosity * (dot(normal, gradient * normal) - (2.0 / 3) * trace(gradient));
  }
};

/// q times the speeds along the reference element's directions, added up.
struct ReferenceSpeed {
  auto operator()(const auto& jacobian, const auto& weight, const auto& u) const {
    const auto flux = weight * (adjugate(jacobian) * u);
    auto sum = abs(flux[0]);
    for (int d = 1; d < flux.size; ++d) sum = sum + abs(flux[d]);
    return sum;
  }
};

/// q div u times the distance from the middle along one direction. For no direction it is q |u|, to compare that with.
struct DivergenceMoment {
  double middle[3] = {};
  int direction = -1;
  KILN_FIELDS(middle, direction)

  auto operator()(const auto& x, const auto& jacobian, const auto& measure, const auto& u, const auto& grad_u) const {
    auto result = norm(u);
    for (int d = 0; d < u.size; ++d) {
      if (d == direction) result = (x[d] - middle[d]) * trace(grad_u * inverse(jacobian));
    }
    return measure * result;
  }
};

}  // namespace kiln::qfunctions
