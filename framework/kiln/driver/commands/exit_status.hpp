#pragma once

#include <functional>
#include <string>

#include "kiln/comm/communicator.hpp"

namespace kiln::internal {

struct ExitStatus {
  /// The work's own, 2 after an InputError, 3 after Stopped, and 1 after any other error.
  int code = 0;
  std::string error;
};

/// Runs the work on all ranks, and gives them all one exit status. Ranks that finish early sleep. If other ranks still
/// wait for one that failed, the job is aborted.
ExitStatus run_on_all(const Communicator& ranks, const std::function<int()>& work);

/// The same, with the error printed once.
int exit_status_of(const Communicator& ranks, const std::function<int()>& work);

}  // namespace kiln::internal
