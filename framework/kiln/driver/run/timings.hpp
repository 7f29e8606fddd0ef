#pragma once

#include <map>
#include <string>

#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// For Summary::seconds. Collective.
std::map<std::string, double> seconds_by_phase(const Runtime& runtime, double total);

/// The closing table: each region that matters, with its minimum, mean and maximum over the ranks. Collective.
void log_times(const Runtime& runtime, double total);

}  // namespace kiln::internal
