#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// capacity T' = div(conductivity grad T) + source. The material gives all three as functions of `at`. A
/// conductivity that depends on direction is a Vec of a matrix's entries, row by row.
template <class Material>
struct Heat : Material {
  KILN_INLINE auto operator()(const auto& at) const {
    return Integrand{this->capacity(at) * at.u_t - this->source(at), times(this->conductivity(at), at.grad_u)};
  }

 private:
  template <class Conductivity, class T, int N>
  KILN_INLINE static auto times(const Conductivity& k, const Vec<T, N>& gradient) {
    if constexpr (requires { k[0]; }) {
      return make_mat<N>([&](int i, int j) { return k[i * N + j]; }) * gradient;
    } else {
      return k * gradient;
    }
  }
};

}  // namespace kiln::qfunctions
