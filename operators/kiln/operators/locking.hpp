#pragma once

#include <optional>
#include <string>

#include "kiln/operators/elasticity.hpp"

namespace kiln::operators {

/// If the space's elements are likely to be far too stiff for this solid: why, and what helps. Collective.
std::optional<std::string> locking_risk(const Space& space, const Solid& solid, const Over& over = {});

}  // namespace kiln::operators
