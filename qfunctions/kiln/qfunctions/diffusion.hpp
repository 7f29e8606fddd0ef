#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// The integral of conductivity grad u . grad v.
struct Diffusion {
  static constexpr bool is_linear = true, is_componentwise = true, varies_in_time = false;
  double conductivity = 1;
  KILN_FIELDS(conductivity)

  auto operator()(const auto& at) const { return Integrand{Zero{}, conductivity * at.grad_u}; }
};

}  // namespace kiln::qfunctions
