#pragma once

#include "kiln/qfunctions/elasticity.hpp"

namespace kiln::qfunctions {

/// A law of stress in a body of revolution: x is the radius, y the axis and z the hoop. All its stresses are 3 by 3.
template <class Law>
struct Revolved : Law {
  KILN_INLINE static auto piola(const auto& material, const auto& at) { return Law::piola(material, with_hoop(at)); }
  KILN_INLINE static auto cauchy(const auto& material, const auto& at) { return Law::cauchy(material, with_hoop(at)); }
  KILN_INLINE static auto area(const auto& material, const auto& at) {
    return first<2>(Law::area(material, with_hoop(at)));
  }
  KILN_INLINE static auto volume_error(const auto& material, const auto& at) {
    return Law::volume_error(material, with_hoop(at));
  }
  KILN_INLINE static auto next_state(const auto& material, const auto& at) {
    return Law::next_state(material, with_hoop(at));
  }

 private:
  template <class At, class Gradient, class Normal>
  struct InSpace : At {
    Gradient grad_u;
    Normal normal;
  };

  template <class At>
  KILN_INLINE static auto with_hoop(const At& at) {
    // On the axis, or all but, where only reports look, ux / x has the limit ux_x.
    const auto is_on_axis = at.x[0] * at.x[0] < 4e-8 * at.element_volume;
    const auto gradient = in_space(at.grad_u, select(is_on_axis, at.grad_u[0][0], at.u[0] / at.x[0]));
    const auto normal = Vec{at.normal[0], at.normal[1], 0.0};
    return InSpace<At, decltype(gradient), decltype(normal)>{at, gradient, normal};
  }
};

}  // namespace kiln::qfunctions
