#pragma once

#include <string>

#include "kiln/driver/job.hpp"

namespace kiln {

/// Names the region's elements that a displacement turns inside out at one of their nodes, if any. Collective.
void warn_of_inverted_elements(const Job& job, const Space& space, const Vector& displacement,
                               const std::string& region);

}  // namespace kiln
