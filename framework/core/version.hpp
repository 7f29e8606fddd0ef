#pragma once

#include <string>

namespace kiln {

/// The release, and the commit at which the build was configured if it is known: "0.1.0 (3f2a9c1)".
std::string version();

}  // namespace kiln
