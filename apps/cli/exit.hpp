#pragma once

#include <functional>

#include "kiln/comm/communicator.hpp"

namespace kiln::apps {

/// Runs the work on all ranks, and returns the exit status for all of them: the work's own, 2 after an InputError, and
/// 1 after any other. An error is printed once. If other ranks still wait for the one that failed, the job is aborted.
int exit_status_of(const Communicator& ranks, const std::function<int()>& work);

}  // namespace kiln::apps
