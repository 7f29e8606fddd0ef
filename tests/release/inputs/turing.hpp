#pragma once

#include "kiln/pointwise/qfunction.hpp"

/// Schnakenberg's two species: an activator, and a substrate that it feeds on and that spreads faster.
struct Schnakenberg {
  double diffusivity[2] = {1, 10}, supply[2] = {0.1, 0.9}, rate = 1;
  KILN_FIELDS(diffusivity, supply, rate)

  auto operator()(const auto& at) const {
    const auto conversion = at.u[0] * at.u[0] * at.u[1];
    const auto growth = rate * kiln::Vec{supply[0] - at.u[0] + conversion, supply[1] - conversion};
    return kiln::Integrand{-growth, kiln::Vec{diffusivity[0] * at.grad_u[0], diffusivity[1] * at.grad_u[1]}};
  }
};
