#pragma once

#include "kiln/pointwise/qfunction.hpp"

/// u' + velocity . grad u = div(diffusivity grad u), in a flow that turns round the origin of the plane.
struct Advection {
  double diffusivity = 1, turning_rate = 0;
  KILN_FIELDS(diffusivity, turning_rate)

  static constexpr bool is_linear = true, varies_in_time = false;

  auto operator()(const auto& at) const {
    const auto velocity = turning_rate * kiln::Vec{-at.x[1], at.x[0]};
    return kiln::Integrand{dot(velocity, at.grad_u), diffusivity * at.grad_u};
  }
};
