#pragma once

#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/operator/stages.hpp"

namespace kiln::operators {

/// Numbers, or expressions in position, time, the temperature and its gradient.
struct Conductor {
  Expression conductivity = 1, capacity = 1, source = 0;
  /// If given, it stands instead of `conductivity`: a matrix of the mesh's dimension, row by row, or one value.
  std::vector<Expression> conductivities = {};
};

/// capacity T' - div(conductivity grad T) - source. Collective.
Operator heat(const Space& space, const Conductor& material, const Over& over = {});

/// The rate of an enthalpy per volume, which is an expression in position and the temperature. The stepper must be
/// given the same stages, and then conserves it. Collective.
Operator stored_heat(const Space& space, const Expression& enthalpy, const Stages& stages, const Over& over = {});

}  // namespace kiln::operators
