#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// The F of u'' + F(u) = 0, for u'' = div(speed² grad u) + source.
template <class Medium>
struct Wave : Medium {
  KILN_INLINE auto operator()(const auto& at) const {
    const auto speed = this->speed(at);
    return Integrand{-this->source(at), speed * speed * at.grad_u};
  }
};

}  // namespace kiln::qfunctions
