#include "kiln/io/stop.hpp"

#include <atomic>

namespace kiln {
namespace {

// Global, because a signal handler can reach nothing else.
std::atomic<int> caught_signal = 0;

void catch_signal(int signal) { caught_signal = signal; }

}  // namespace

StopRequests::StopRequests(std::optional<double> wall_time) : wall_time_(wall_time) {
  caught_signal = 0;
  struct sigaction action{};
  action.sa_handler = catch_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, &before_term_);
  sigaction(SIGUSR1, &action, &before_usr1_);
}

StopRequests::~StopRequests() {
  sigaction(SIGTERM, &before_term_, nullptr);
  sigaction(SIGUSR1, &before_usr1_, nullptr);
}

std::optional<std::string> StopRequests::check(const Communicator& ranks) {
  constexpr int none = 0, out_of_time = 1000;  // Neither is the number of a signal.
  const double now = clock_.seconds(), last_step = now - last_check_.value_or(now);
  last_check_ = now;
  const int reason = ranks.max(wall_time_ && now + last_step >= *wall_time_ ? out_of_time : caught_signal.load());
  if (reason == none) return {};
  return reason == out_of_time ? "The wall-time limit" : reason == SIGTERM ? "SIGTERM" : "SIGUSR1";
}

}  // namespace kiln
