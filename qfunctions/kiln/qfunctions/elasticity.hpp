// The balance of forces in a solid, for any law of stress. A Law has three static functions of (material, at):
//   piola    the force per undeformed area, in the mesh's dimension
//   cauchy   the force per deformed area, 3 by 3
//   area     the deformed normal times the ratio of deformed to undeformed area
#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

template <class Mu, class Lambda>
struct Lame {
  Mu mu;
  Lambda lambda;
};

KILN_INLINE auto lame(const auto& material, const auto& at) {
  const auto poisson = material.poisson(at);
  const auto mu = material.young(at) / (2 + 2 * poisson);
  const auto lambda = 2 * mu * poisson / (1 - 2 * poisson);
  return Lame<decltype(+mu), decltype(+lambda)>{mu, lambda};
}

/// Such a material would, if free, stretch by its thermal strain in every direction.
template <class Material, class At>
concept Heated = requires(const Material& material, const At& at) { material.temperature_rise(at); };

KILN_INLINE auto thermal_strain(const auto& material, const auto& at) {
  return material.expansion(at) * material.temperature_rise(at);
}

template <class T, int N>
KILN_INLINE auto plus_diagonal(const Mat<T, N>& a, const auto& diagonal) {
  return make_mat<N>([&](int i, int j) { return i == j ? a[i][j] + diagonal : a[i][j]; });
}

/// A stress in the plane with its normal component, or one in space as it is.
template <class T, int N>
KILN_INLINE Mat<T, 3> in_space(const Mat<T, N>& stress, const auto& zz) {
  return make_mat<3>([&](int i, int j) { return i < N && j < N ? stress[i % N][j % N] : i == j ? T(zz) : T(0.0); });
}

KILN_INLINE auto von_mises(const auto& stress) {
  const auto deviator = plus_diagonal(stress, -trace(stress) / 3);
  return sqrt(1.5 * inner(deviator, deviator));
}

/// div stress = 0
template <class Law, class Material>
struct Elasticity : Material {
  KILN_INLINE auto operator()(const auto& at) const { return Integrand{Zero{}, Law::piola(*this, at)}; }
};

/// density u'', where at.u_t stands for the acceleration.
template <class Material>
struct Inertia : Material {
  KILN_INLINE auto operator()(const auto& at) const { return Integrand{this->density(at) * at.u_t}; }
};

/// A pressure that pushes on the surface as the law deforms it.
template <class Law, class Material>
struct Pressure : Material {
  KILN_INLINE auto operator()(const auto& at) const { return Integrand{this->pressure(at) * Law::area(*this, at)}; }
};

template <class At, class Stress>
struct WithStress : At {
  Stress stress;
};

/// The material's `value`, which may read at.stress.
template <class Law, class Material>
struct OfStress : Material {
  template <class At>
  KILN_INLINE auto operator()(const At& at) const {
    return this->value(WithStress<At, decltype(Law::cauchy(*this, at))>{at, Law::cauchy(*this, at)});
  }
};

}  // namespace kiln::qfunctions
