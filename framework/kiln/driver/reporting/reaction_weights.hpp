#pragma once

#include "kiln/operator/constraints.hpp"

namespace kiln::internal {

/// The vector whose dot product with the residual is the reaction on a group, in one component. It is zero if the group
/// holds nothing. Collective.
///
/// Where fixed faces of several groups meet, a node's residual belongs to all of them. Each face gets what its other
/// nodes' reactions extrapolate to, and the remainder is split by area. So the groups' reactions add up to the whole.
Vector reaction_weights(const Constraints& constraints, int component, const Group& over);

}  // namespace kiln::internal
