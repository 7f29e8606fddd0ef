#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// Steady incompressible flow of density 1, on the fields velocity, pressure and perhaps T. The fluid gives viscosity
/// and force, and with T diffusivity and source, as functions of `at`. A free boundary has viscosity du/dn = p n.
template <class Fluid>
struct NavierStokes : Fluid {
  KILN_INLINE auto operator()(const auto& at) const {
    constexpr int dimension = decltype(at.x)::size;
    const Integrand momentum{at.grad_velocity * at.velocity - this->force(at),
                             this->viscosity(at) * at.grad_velocity - at.pressure * identity<dimension>()};
    const Integrand continuity{-trace(at.grad_velocity)};
    if constexpr (requires { at.T; }) {
      const Integrand heat{dot(at.velocity, at.grad_T) - this->source(at), this->diffusivity(at) * at.grad_T};
      return Integrands{momentum, continuity, heat};
    } else {
      return Integrands{momentum, continuity};
    }
  }
};

}  // namespace kiln::qfunctions
