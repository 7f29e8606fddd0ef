#pragma once

#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// [mode][entry]: about the mesh's middle, and such that neighbouring nodes differ by about 1. There are none unless
/// the space has a component for each direction. Collective.
std::vector<std::vector<double>> rigid_rotations(const Space& space);

/// An orthonormal basis of those constant fields and rigid rotations that a Jacobian with constraints maps to zero.
/// Collective.
std::vector<Vector> find_null_space(const Jacobian& jacobian, const Vector& inverse_diagonal);

}  // namespace kiln::internal
