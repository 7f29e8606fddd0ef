// The weak forms of the solver tests. Their coefficients are live, so that the tests share kernels.
#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace forms {

using namespace kiln;

/// The conductivity is `jump` times higher in the middle half of the unit box. With only `ripple`, and the time held at
/// 0, cos(2 pi x) is a solution.
struct Linear {
  static constexpr bool is_linear = true, varies_in_time = false;
  double conductivity = 1, jump = 1, capacity = 0, reaction = 0, wind = 0, source = 0, ripple = 0;
  KILN_FIELDS(conductivity, jump, capacity, reaction, wind, source, ripple)

  auto operator()(const auto& at) const {
    constexpr double k = 6.283185307179586;
    auto distance = abs(at.x[0] - 0.5);
    for (int d = 1; d < decltype(at.x)::size; ++d) distance = max(distance, abs(at.x[d] - 0.5));
    const auto load = source + ripple * k * k * cos(k * at.x[0]) * cos(at.t);
    return Integrand{capacity * at.u_t + reaction * at.u + wind * at.grad_u[0] - load,
                     select(distance < 0.25, jump, 1.0) * conductivity * at.grad_u};
  }
};

/// Without a source, u + stiffening u³ / 3 is harmonic. The heating is Bratu's.
struct Nonlinear {
  double stiffening = 0, heating = 0, capacity = 0, root_of = 0;
  KILN_FIELDS(stiffening, heating, capacity, root_of)

  auto operator()(const auto& at) const {
    return Integrand{capacity * at.u_t - heating * exp(at.u) + sqrt(root_of + 0 * at.t),
                     (1 + stiffening * at.u * at.u) * at.grad_u};
  }
};

/// Neo-Hookean, with both of Lamé's constants 1.
struct Rubber {
  double weight = 0;
  KILN_FIELDS(weight)

  auto operator()(const auto& at) const {
    const auto f = identity<2>() + at.grad_u;
    return Integrand{Vec<double, 2>{0, weight}, f + (log(determinant(f)) - 1) * transpose(inverse(f))};
  }
};

/// Two chemicals, of which the wind carries the first.
struct Carried {
  static constexpr bool is_linear = true, varies_in_time = false;
  double wind = 0;
  KILN_FIELDS(wind)

  auto operator()(const auto& at) const {
    return Integrand{Vec{wind * at.grad_u[0][0] - 1, 0 * at.u[1] - 1}, at.grad_u};
  }
};

/// cos(2 pi x) (offset + cosine cos(t) + sine sin(t))
struct Ripple {
  double offset = 0, cosine = 0, sine = 0;
  KILN_FIELDS(offset, cosine, sine)

  auto operator()(const auto& at) const {
    return cos(6.283185307179586 * at.x[0]) * (offset + cosine * cos(at.t) + sine * sin(at.t));
  }
};

}  // namespace forms
