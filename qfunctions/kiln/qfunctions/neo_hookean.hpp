#pragma once

#include "kiln/qfunctions/elasticity.hpp"

namespace kiln::qfunctions {

/// The energy mu/2 (tr C - 3) - mu ln J + lambda/2 (ln J)², whose Kirchhoff stress is mu (F Fᵀ - I) + lambda ln J I.
///
/// It is written in H = grad u, without forming F Fᵀ or J, so that small strains keep all their digits. An element
/// that is inside out gives NaN, from which Newton's method steps back.
template <bool PlaneStress>
struct NeoHookean {
  KILN_INLINE static auto piola(const auto& material, const auto& at) {
    return kirchhoff(material, at) * transpose(inverse(plus_diagonal(at.grad_u, 1.0)));
  }

  KILN_INLINE static auto cauchy(const auto& material, const auto& at) {
    const auto log_j = log_volume(material, at);
    return exp(-log_j) * in_space(kirchhoff(material, at), PlaneStress ? 0.0 : lame(material, at).lambda * log_j);
  }

  KILN_INLINE static auto area(const auto& material, const auto& at) {
    const auto in_plane = at.normal * adjugate(plus_diagonal(at.grad_u, 1.0));
    return PlaneStress ? exp(log_thickness(material, at)) * in_plane : in_plane;
  }

 private:
  KILN_INLINE static auto kirchhoff(const auto& material, const auto& at) {
    const auto [mu, lambda] = lame(material, at);
    const auto& h = at.grad_u;
    return plus_diagonal(mu * (h + transpose(h) + h * transpose(h)), lambda * log_volume(material, at));
  }

  KILN_INLINE static auto log_volume(const auto& material, const auto& at) {
    return PlaneStress ? log_determinant(at.grad_u) + log_thickness(material, at) : log_determinant(at.grad_u);
  }

  // ln det(I + h)
  template <class T, int N>
  KILN_INLINE static T log_determinant(const Mat<T, N>& h) {
    return log1p(N == 3 ? trace(h) + trace(adjugate(h)) + determinant(h) : trace(h) + determinant(h));
  }

  // The logarithm e of the stretch across a sheet, at which it bears no stress: mu (exp(2 e) - 1) + lambda ln J = 0.
  // That is convex in e, so Newton's method from the small-strain value converges.
  KILN_INLINE static auto log_thickness(const auto& material, const auto& at) {
    const auto [mu, lambda] = lame(material, at);
    const auto log_area = log_determinant(at.grad_u);
    auto e = -lambda * log_area / (lambda + 2 * mu);
    KILN_NO_UNROLL for (int iteration = 0; iteration < 10; ++iteration) {
      const auto growth = expm1(2 * e);
      e -= (mu * growth + lambda * (log_area + e)) / (2 * mu * (growth + 1) + lambda);
    }
    return e;
  }
};

}  // namespace kiln::qfunctions
