#pragma once

#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln::operators {

/// Expressions as a QFunction that returns their values, for Constraints, interpolate and Quantity. Collective.
QFunction formula(const Runtime& runtime, const std::vector<Expression>& components);

}  // namespace kiln::operators
