#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/timers.hpp"

namespace kiln {

/// While this exists, SIGTERM and SIGUSR1 do not end the process, but ask it to stop between two steps.
class StopRequests {
 public:
  /// The limit is in seconds from now.
  explicit StopRequests(std::optional<double> wall_time = {});
  ~StopRequests();
  StopRequests(const StopRequests&) = delete;
  StopRequests& operator=(const StopRequests&) = delete;

  /// Why to stop: a signal has reached some rank, or another step as long as the last would pass the limit. Call it
  /// once a step. Collective.
  std::optional<std::string> check(const Communicator& ranks);

 private:
  struct sigaction before_term_{}, before_usr1_{};
  std::optional<double> wall_time_, last_check_;
  Stopwatch clock_;
};

}  // namespace kiln
