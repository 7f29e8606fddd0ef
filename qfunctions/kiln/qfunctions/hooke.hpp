#pragma once

#include "kiln/qfunctions/elasticity.hpp"

namespace kiln::qfunctions {

/// Small strains: stress = 2 mu strain + lambda tr(strain) I, without the thermal part of the strain.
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
  // The part that is the same in all directions. A sheet's change of thickness counts too.
  template <class Material, class At>
  KILN_INLINE static auto swelling_stress(const Material& material, const At& at) {
    const auto [mu, lambda] = lame(material, at);
    const auto modulus = PlaneStress ? 2 * mu * lambda / (lambda + 2 * mu) : lambda;
    if constexpr (Heated<Material, At>) {
      return modulus * trace(at.grad_u) - (2 * mu + (PlaneStress ? 2 : 3) * modulus) * thermal_strain(material, at);
    } else {
      return modulus * trace(at.grad_u);
    }
  }
};

}  // namespace kiln::qfunctions
