#pragma once

#include <vector>

#include "kiln/driver/app.hpp"

namespace kiln::apps {

/// The mini-apps of this folder.
std::vector<App> all();

}  // namespace kiln::apps
