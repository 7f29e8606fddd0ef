#pragma once

#include "kiln/qfunctions/hooke.hpp"

namespace kiln::qfunctions {

/// Small-strain plasticity: the von Mises stress is at most yield + hardening * equivalent plastic strain, and the
/// plastic strain grows along the stress deviator. A step is a backward Euler step, the return to the yield surface.
///
/// The state is the equivalent plastic strain, and then the plastic strain's xx, yy, xy and in 3D xz, yz. It has no
/// trace.
template <bool PlaneStress, int Dimension>
struct J2 : Hooke<PlaneStress> {
  static constexpr int state_size = 2 * Dimension;
  /// Far past small strains, so as to leave room for those at a sharp corner.
  static constexpr double most_strain = 10;

  KILN_INLINE static auto cauchy(const auto& material, const auto& at) {
    return stress_with(flowed(material, at).strain, material, at);
  }

  KILN_INLINE static auto piola(const auto& material, const auto& at) {
    const auto [strain, equivalent] = flowed(material, at);
    // Past collapse, elements still find a balance, at absurd strains. From a NaN Newton's method steps back.
    const auto is_sane = select(equivalent < most_strain, 1.0, 0.0 / 0.0);  // NOLINT(misc-redundant-expression)
    return is_sane * corner<decltype(at.grad_u)::size>(stress_with(strain, material, at));
  }

  KILN_INLINE static auto next_state(const auto& material, const auto& at) {
    const auto [e, equivalent] = flowed(material, at);
    return first<state_size>(Vec{equivalent, e[0][0], e[1][1], e[0][1], e[0][2], e[1][2]});
  }

 private:
  template <class T>
  struct Plastic {
    Mat<T, 3> strain;
    T equivalent;
  };

  KILN_INLINE static auto stress_with(const auto& plastic_strain, const auto& material, const auto& at) {
    const auto moduli = lame(material, at);
    const auto elastic = Hooke<PlaneStress>::cauchy(material, at);
    if constexpr (PlaneStress) {
      const auto e = corner<2>(plastic_strain);
      return elastic - in_space(plus_diagonal(2 * moduli.mu * e, sheet_modulus(moduli) * trace(e)), 0.0);
    } else {
      return elastic - 2 * moduli.mu * plastic_strain;
    }
  }

  KILN_INLINE static auto flowed(const auto& material, const auto& at) {
    const auto s = make_vec<6>([&](int i) { return i < state_size ? at.state[i % state_size] : 0 * at.t; });
    const auto earlier = Vec{Vec{s[1], s[3], s[4]}, Vec{s[3], s[2], s[5]}, Vec{s[4], s[5], -s[1] - s[2]}};
    const auto moduli = lame(material, at);
    const auto hardening = material.hardening(at);
    const auto limit = material.yield(at) + hardening * s[0];

    // From here on stresses are in units of the limit, so that their powers fit single precision.
    const auto trial = stress_with(earlier, material, at) / limit;
    const auto excess = von_mises(trial);
    const auto shear = 2 * moduli.mu / limit, slope = 2 * hardening / (3 * limit);
    // The plastic strain grows by `flow` times the new stress deviator.
    const auto flow = only_if_yielding(excess, flow_for(trial, excess, shear, sheet_rate(moduli) / limit, slope));
    const auto stress = relaxed(trial, flow * shear, flow * sheet_rate(moduli) / limit);
    using T = decltype(+excess);
    return Plastic<T>{earlier + flow * deviator(stress), s[0] + 2 * flow / (3 * (1 - slope * flow))};
  }

  // A committed point lies on the yield surface but for round-off. Newton's first step should find it elastic, since
  // the plastic tangent is far too soft should it unload.
  KILN_INLINE static auto only_if_yielding(const auto& excess, const auto& flow) {
    return select(excess > 1 + 1e-10, flow, select(excess > 1, value_of(flow), 0.0));
  }

  // Flow in a sheet also lowers the mean stress in its plane, at this rate.
  KILN_INLINE static auto sheet_rate(const auto& moduli) { return 2 * (moduli.mu + sheet_modulus(moduli)) / 3; }

  // The new stress, or one with the same deviator.
  KILN_INLINE static auto relaxed(const auto& trial, const auto& in_shear, const auto& in_mean) {
    if constexpr (PlaneStress) {
      const auto mean = trace(trial) / 2;
      return in_space(plus_diagonal(plus_diagonal(corner<2>(trial), -mean) / (1 + in_shear), mean / (1 + in_mean)),
                      0.0);
    } else {
      return trial / (1 + in_shear);
    }
  }

  // The root of 1 / von_mises(new stress) = 1 - slope * flow. Except in a sheet that is linear. There it is concave and
  // nearly straight, so Newton's method from 0 converges within a few steps.
  KILN_INLINE static auto flow_for(const auto& trial, const auto& excess, const auto& shear, const auto& rate,
                                   const auto& slope) {
    if constexpr (PlaneStress) {
      const auto mean = trace(trial) / 2, of_mean = mean * mean, of_shear = excess * excess - of_mean;
      auto flow = 0 * excess;
      KILN_NO_UNROLL for (int iteration = 0; iteration < 8; ++iteration) {
        const auto a = 1 / (1 + rate * flow), b = 1 / (1 + shear * flow);
        const auto inverse = 1 / sqrt(of_mean * a * a + of_shear * b * b);
        const auto growth = (rate * of_mean * a * a * a + shear * of_shear * b * b * b) * inverse * inverse * inverse;
        flow -= (inverse - 1 + slope * flow) / (growth + slope);
      }
      return flow;
    } else {
      return (excess - 1) / (shear + slope * excess);
    }
  }
};

/// The balance of forces for a law that has a state.
template <class Law, class Material>
struct Plasticity : Elasticity<Law, Material> {
  KILN_STATE(Law::state_size)

  KILN_INLINE auto next_state(const auto& at) const { return Law::next_state(*this, at); }
};

}  // namespace kiln::qfunctions
