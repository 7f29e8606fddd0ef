#pragma once

#include "kiln/deck/expression.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln::operators {

/// Numbers, or expressions in position, time, u and its gradient.
struct Medium {
  Expression speed = 1, source = 0;
};

/// -div(speed² grad u) - source. Collective.
Operator wave(const Space& space, const Medium& medium, const Over& over = {});

}  // namespace kiln::operators
