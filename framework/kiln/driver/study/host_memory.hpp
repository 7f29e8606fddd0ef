// The most memory that a process has held, as Linux counts it.
#pragma once

#include <optional>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// Starts the count again from what is held now. Returns false if the system does not allow that.
bool reset_peak_host_bytes();

/// Resident bytes; nothing if the system does not tell.
std::optional<Size> peak_host_bytes();

}  // namespace kiln::internal
