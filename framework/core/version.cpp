#include "kiln/core/version.hpp"

namespace kiln {

std::string version() { return KILN_VERSION; }

}  // namespace kiln
