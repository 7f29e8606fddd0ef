#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// What enters a body per volume or area: a source, a flux, a body force or a traction.
template <class Density>
struct Load : Density {
  KILN_INLINE auto operator()(const auto& at) const { return Integrand{-this->density(at)}; }
};

/// A total that is spread evenly over a volume or an area.
template <class Total>
struct SpreadLoad : Total {
  KILN_INLINE auto operator()(const auto& at) const { return Integrand{(-1 / this->measure(at)) * this->total(at)}; }
};

}  // namespace kiln::qfunctions
