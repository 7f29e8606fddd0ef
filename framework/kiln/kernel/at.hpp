#pragma once

#include "kiln/pointwise/tensor.hpp"

namespace kiln::kernel {

/// The argument of a weak form or a quantity, all in physical space. Parts that the operator lacks are Zero.
template <class Real, int Dimension, class U = Zero, class GradU = Zero, class Rate = Zero, class Known = Zero,
          class GradKnown = Zero>
struct At {
  Vec<Real, Dimension> x;
  Real t;
  Vec<Real, Dimension> normal;
  U u;
  GradU grad_u;
  Rate u_t;
  Known known;
  GradKnown grad_known;
  Real element_volume;  ///< If the whole element were stretched as it is here.
};

template <class Real, int Dimension, class... Parts>
KILN_INLINE At<Real, Dimension, Parts...> make_at(const Vec<Real, Dimension>& x, Real t,
                                                  const Vec<Real, Dimension>& normal, Real element_volume,
                                                  const Parts&... parts) {
  return {x, t, normal, parts..., element_volume};
}

}  // namespace kiln::kernel
