// The balance of forces in a solid, for any law of stress. A Law has these static functions of (material, at):
//   piola         the force per undeformed area, in the mesh's dimension
//   cauchy        the force per deformed area, 3 by 3
//   area          the deformed normal times the ratio of deformed to undeformed area
//   volume_error  in the mixed formulation, the change of volume that the pressure does not account for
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

/// What stands for lambda in a sheet, whose thickness is free.
KILN_INLINE auto sheet_modulus(const auto& moduli) {
  return 2 * moduli.mu * moduli.lambda / (moduli.lambda + 2 * moduli.mu);
}

/// In the mixed formulation -at.p stands for lambda times the change of volume, so lambda may be infinite.
template <class At>
concept Mixed = requires(const At& at) { at.p; };

KILN_INLINE auto inverse_lambda(const auto& material, const auto& at) {
  const auto poisson = material.poisson(at);
  return (1 + poisson) * (1 - 2 * poisson) / (poisson * material.young(at));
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

/// The first rows and columns.
template <int N>
KILN_INLINE auto corner(const auto& a) {
  return make_mat<N>([&](int i, int j) { return a[i][j]; });
}

KILN_INLINE auto deviator(const auto& stress) { return plus_diagonal(stress, -trace(stress) / 3); }

KILN_INLINE auto von_mises(const auto& stress) { return sqrt(1.5 * inner(deviator(stress), deviator(stress))); }

/// div stress = 0
template <class Law, class Material>
struct Elasticity : Material {
  template <class At>
  KILN_INLINE auto operator()(const At& at) const {
    if constexpr (Mixed<At>) {
      return Integrands{forces(Law::piola(*this, at), at.x), Integrand{-Law::volume_error(*this, at)}};
    } else {
      return forces(Law::piola(*this, at), at.x);
    }
  }

 private:
  template <class T, int N, class Real, int Dimension>
  KILN_INLINE static auto forces(const Mat<T, N>& stress, const Vec<Real, Dimension>& x) {
    if constexpr (N == Dimension) {
      return Integrand{Zero{}, stress};
    } else {
      // In a body of revolution the hoop stress pulls towards the axis.
      return Integrand{Vec{stress[2][2] / x[0], 0.0}, corner<2>(stress)};
    }
  }
};

/// density u'', where at.u_t stands for the acceleration.
template <class Material>
struct Inertia : Material {
  KILN_INLINE auto operator()(const auto& at) const { return Integrand{this->density(at) * at.u_t}; }
};

/// A pressure that pushes on the surface as the law deforms it.
template <class Law, class Material>
struct Pressure : Material {
  template <class At>
  KILN_INLINE auto operator()(const At& at) const {
    const Integrand push{this->pressure(at) * Law::area(*this, at)};
    if constexpr (Mixed<At>) {
      return Integrands{push, Integrand{Zero{}}};
    } else {
      return push;
    }
  }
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
