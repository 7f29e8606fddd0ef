#pragma once

#include "kiln/qfunctions/elasticity.hpp"

namespace kiln::qfunctions {

/// Small strains: stress = 2 mu strain + lambda tr(strain) I.
template <bool PlaneStress>
struct Hooke {
  KILN_INLINE static auto piola(const auto& material, const auto& at) {
    return plus_diagonal(2 * lame(material, at).mu * symmetric_part(at.grad_u), swelling_stress(material, at));
  }

  KILN_INLINE static auto cauchy(const auto& material, const auto& at) {
    return in_space(piola(material, at), PlaneStress ? 0.0 : swelling_stress(material, at));
  }

  KILN_INLINE static auto area(const auto& /*material*/, const auto& at) { return at.normal; }

 private:
  // lambda tr(strain), where a sheet's change of thickness counts too.
  KILN_INLINE static auto swelling_stress(const auto& material, const auto& at) {
    const auto [mu, lambda] = lame(material, at);
    return (PlaneStress ? 2 * mu * lambda / (lambda + 2 * mu) : lambda) * trace(at.grad_u);
  }
};

}  // namespace kiln::qfunctions
