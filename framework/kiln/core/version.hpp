#pragma once

#include <string>

namespace kiln {

/// The release, and the commit that was built if it is known: "0.1.0 (3f2a9c1)". Edits of tracked sources since that
/// commit add their digest: "0.1.0 (3f2a9c1 + edits 5d41402)".
std::string version();

}  // namespace kiln
