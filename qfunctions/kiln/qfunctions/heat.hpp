#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// capacity T' = div(conductivity grad T) + source. The material gives all three as functions of `at`.
template <class Material>
struct Heat : Material {
  KILN_INLINE auto operator()(const auto& at) const {
    return Integrand{this->capacity(at) * at.u_t - this->source(at), this->conductivity(at) * at.grad_u};
  }
};

}  // namespace kiln::qfunctions
