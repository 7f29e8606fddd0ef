#pragma once

#include "kiln/deck/expression.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln::operators {

/// Numbers, or expressions in position, time, the temperature and its gradient.
struct Conductor {
  Expression conductivity = 1, capacity = 1, source = 0;
};

/// capacity T' - div(conductivity grad T) - source. Collective.
Operator heat(const Space& space, const Conductor& material, const Over& over = {});

}  // namespace kiln::operators
