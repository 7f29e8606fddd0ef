#pragma once

#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// An orthonormal basis of those constant fields and rigid rotations that a Jacobian with constraints maps to zero.
/// Collective.
std::vector<Vector> find_null_space(const Jacobian& jacobian, const Vector& inverse_diagonal);

}  // namespace kiln::internal
