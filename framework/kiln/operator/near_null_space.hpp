#pragma once

#include <functional>
#include <vector>

#include "kiln/space/space.hpp"

namespace kiln {

/// The fields, besides each component's constants, that cost an operator little or no energy when nothing is fixed.
/// Given the operator's space at any degree, it returns their values at this rank's nodes: [mode][component][node].
/// They should differ by about 1 between neighbouring nodes. It is called on all ranks.
using NearNullSpace = std::function<std::vector<std::vector<double>>(const Space&)>;

/// The NearNullSpace of a displacement: its rotations about the middle of the mesh. The space needs a mesh, and one
/// component for each direction. Collective.
std::vector<std::vector<double>> rigid_rotations(const Space& space);

namespace internal {
/// The same on the device.
std::vector<Vector> rotation_vectors(const Space& space);
}  // namespace internal

}  // namespace kiln
