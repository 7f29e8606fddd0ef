#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// The integral of density u v.
struct Mass {
  static constexpr bool is_linear = true, is_componentwise = true, uses_gradients = false, varies_in_time = false;
  double density = 1;
  KILN_FIELDS(density)

  auto operator()(const auto& at) const { return Integrand{density * at.u}; }
};

}  // namespace kiln::qfunctions
