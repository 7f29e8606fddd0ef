#pragma once

#include <string>
#include <vector>

#include "kiln/space/space.hpp"

namespace kiln::operators {

/// The space of the mixed formulation: the displacement `u`, and a pressure `p` of one degree less. The pressure may
/// jump between the regions, as it does between materials. Collective.
Space with_pressure(const Space& displacement, const std::vector<std::string>& regions);

}  // namespace kiln::operators
