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

  template <class Material, class At>
  KILN_INLINE static auto volume_error(const Material& material, const At& at) {
    const auto error = trace(at.grad_u) + inverse_lambda(material, at) * at.p;
    if constexpr (Heated<Material, At>) {
      return error - 3 * thermal_strain(material, at);
    } else {
      return error;
    }
  }

 private:
  // The part that is the same in all directions. A sheet's change of thickness counts too.
  template <class Material, class At>
  KILN_INLINE static auto swelling_stress(const Material& material, const At& at) {
    const auto moduli = lame(material, at);
    [[maybe_unused]] const auto mu = moduli.mu;
    [[maybe_unused]] const auto modulus = PlaneStress ? sheet_modulus(moduli) : moduli.lambda;
    if constexpr (Mixed<At> && Heated<Material, At>) {
      return -at.p - 2 * mu * thermal_strain(material, at);
    } else if constexpr (Mixed<At>) {
      return -at.p;
    } else if constexpr (Heated<Material, At>) {
      return modulus * trace(at.grad_u) - (2 * mu + (PlaneStress ? 2 : 3) * modulus) * thermal_strain(material, at);
    } else {
      return modulus * trace(at.grad_u);
    }
  }
};

}  // namespace kiln::qfunctions
