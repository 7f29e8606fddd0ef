#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// The u' of u' + F(u) = 0.
struct Rate {
  static constexpr bool is_linear = true, uses_gradients = false, varies_in_time = false;

  KILN_INLINE auto operator()(const auto& at) const { return Integrand{at.u_t}; }
};

}  // namespace kiln::qfunctions
