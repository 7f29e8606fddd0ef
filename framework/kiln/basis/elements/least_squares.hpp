#pragma once

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// Takes values at a rule's points to the nodes of the polynomial that is nearest to them, in the rule's weights. Where
/// the points are too few for the element's degree, the polynomial has a lower one. The table is [node][point].
Resampling least_squares(const Element& element, const Quadrature& quadrature);

}  // namespace kiln::internal
