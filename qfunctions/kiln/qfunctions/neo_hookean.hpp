#pragma once

#include "kiln/qfunctions/elasticity.hpp"

namespace kiln::qfunctions {

/// The energy mu/2 (tr C - 3) - mu ln J + lambda/2 (ln J)², whose Kirchhoff stress is mu (F Fᵀ - I) + lambda ln J I.
/// A heated material first stretches freely by s = 1 + thermal strain. The law then holds for F / s, and per volume of
/// the heated body.
///
/// It is written in H = grad u, without forming F Fᵀ or J, so that small strains keep all their digits. An element
/// that is inside out gives NaN, from which Newton's method steps back.
template <bool PlaneStress>
struct NeoHookean {
  /// The Kirchhoff stress times the inverse of Fᵀ, in a form with no product of matrices.
  KILN_INLINE static auto piola(const auto& material, const auto& at) {
    const auto& h = at.grad_u;
    const auto mu = shear_modulus(material, at);
    const auto swelling = swelling_stress(material, at);
    return plus_diagonal(mu * h + (swelling - mu) / (1 + volume_change(h)) * transpose(shrinkage(h)), swelling);
  }

  KILN_INLINE static auto cauchy(const auto& material, const auto& at) {
    const auto zz = PlaneStress ? 0.0 : swelling_stress(material, at);
    return exp(-log_volume(material, at)) * in_space(kirchhoff(material, at), zz);
  }

  KILN_INLINE static auto area(const auto& material, const auto& at) {
    const auto in_plane = at.normal * adjugate(plus_diagonal(at.grad_u, 1.0));
    if constexpr (PlaneStress) {
      return exp(log_thickness(material, at)) * in_plane;
    } else {
      return in_plane;
    }
  }

  template <class Material, class At>
  KILN_INLINE static auto volume_error(const Material& material, const At& at) {
    const auto squeeze = inverse_lambda(material, at) * at.p;
    if constexpr (Heated<Material, At>) {
      const auto strain = thermal_strain(material, at), s = 1 + strain;
      return log_volume(material, at) - 3 * log1p(strain) + squeeze / (s * s * s);
    } else {
      return log_volume(material, at) + squeeze;
    }
  }

 private:
  template <class Material, class At>
  KILN_INLINE static auto shear_modulus(const Material& material, const At& at) {
    if constexpr (Heated<Material, At>) {
      return (1 + thermal_strain(material, at)) * lame(material, at).mu;
    } else {
      return lame(material, at).mu;
    }
  }

  KILN_INLINE static auto kirchhoff(const auto& material, const auto& at) {
    const auto& h = at.grad_u;
    return plus_diagonal(shear_modulus(material, at) * (h + transpose(h) + h * transpose(h)),
                         swelling_stress(material, at));
  }

  // The part of the Kirchhoff stress that is the same in all directions.
  template <class Material, class At>
  KILN_INLINE static auto swelling_stress(const Material& material, const At& at) {
    [[maybe_unused]] const auto [mu, lambda] = lame(material, at);
    if constexpr (Mixed<At> && Heated<Material, At>) {
      const auto strain = thermal_strain(material, at);
      return -at.p - mu * strain * (1 + strain) * (2 + strain);
    } else if constexpr (Mixed<At>) {
      return -at.p;
    } else if constexpr (Heated<Material, At>) {
      const auto strain = thermal_strain(material, at), s = 1 + strain;
      return s * (s * s * lambda * (log_volume(material, at) - 3 * log1p(strain)) - mu * strain * (2 + strain));
    } else {
      return lambda * log_volume(material, at);
    }
  }

  KILN_INLINE static auto log_volume(const auto& material, const auto& at) {
    return PlaneStress ? log_determinant(at.grad_u) + log_thickness(material, at) : log_determinant(at.grad_u);
  }

  // det(I + h) - 1
  template <class T, int N>
  KILN_INLINE static T volume_change(const Mat<T, N>& h) {
    return N == 3 ? trace(h) + trace(adjugate(h)) + determinant(h) : trace(h) + determinant(h);
  }

  KILN_INLINE static auto log_determinant(const auto& h) { return log1p(volume_change(h)); }

  // J (F⁻¹ - I), without the terms that cancel.
  template <class T, int N>
  KILN_INLINE static Mat<T, N> shrinkage(const Mat<T, N>& h) {
    if constexpr (N == 3) {
      return plus_diagonal(adjugate(h) - h, -trace(adjugate(h)) - determinant(h));
    } else {
      return plus_diagonal(-h, -determinant(h));
    }
  }

  // The logarithm of the stretch across a sheet.
  template <class Material, class At>
  KILN_INLINE static auto log_thickness(const Material& material, const At& at) {
    if constexpr (Heated<Material, At>) {
      const auto log_s = log1p(thermal_strain(material, at));
      return log_s + log_elastic_thickness(lame(material, at), log_determinant(at.grad_u) - 2 * log_s);
    } else {
      return log_elastic_thickness(lame(material, at), log_determinant(at.grad_u));
    }
  }

  // The e at which a sheet bears no stress across: mu (exp(2 e) - 1) + lambda (log_area + e) = 0. That is convex in e,
  // so Newton's method from the small-strain value converges.
  KILN_INLINE static auto log_elastic_thickness(const auto& moduli, const auto& log_area) {
    const auto [mu, lambda] = moduli;
    auto e = -lambda * log_area / (lambda + 2 * mu);
    KILN_NO_UNROLL for (int iteration = 0; iteration < 10; ++iteration) {
      const auto growth = expm1(2 * e);
      e -= (mu * growth + lambda * (log_area + e)) / (2 * mu * (growth + 1) + lambda);
    }
    return e;
  }
};

}  // namespace kiln::qfunctions
