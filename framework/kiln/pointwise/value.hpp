// The one QFunction that the framework has itself, since it holds no physics.
#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

/// A formula's `value` as it is: a fixed value, an initial state or a quantity to report.
template <class Formula>
struct Value : Formula {
  KILN_INLINE auto operator()(const auto& at) const { return this->value(at); }
};

}  // namespace kiln::qfunctions
