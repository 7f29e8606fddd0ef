#include "kiln/driver/commands/exit_status.hpp"

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

#include "kiln/core/timers.hpp"
#include "kiln/driver/run/run_deck.hpp"

namespace kiln::internal {
namespace {

constexpr double patience_seconds = 5;
constexpr int stopped = 3;

ExitStatus local_status(const std::function<int()>& work) {
  try {
    return {work()};
  } catch (const InputError& error) {
    return {2, error.what()};
  } catch (const Stopped& stop) {
    return {stopped, stop.what()};
  } catch (const std::bad_alloc&) {
    return {1, "Out of host memory. Use more nodes, a coarser mesh or a lower degree."};
  } catch (const std::exception& error) {
    return {1, error.what()};
  }
}

// A rank that did not fail waits for as long as the others take.
bool all_arrive(const Communicator& ranks, bool has_failed) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks.handle(), &barrier);
  const Stopwatch waiting;
  for (int arrived = 0; !has_failed || waiting.seconds() < patience_seconds;) {
    MPI_Test(&barrier, &arrived, MPI_STATUS_IGNORE);
    if (arrived != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

}  // namespace

ExitStatus run_on_all(const Communicator& ranks, const std::function<int()>& work) {
  // The work may be in the middle of a collective call on its own communicator.
  const Communicator aside(ranks.handle());
  auto [status, error] = local_status(work);
  std::fflush(stdout);
  if (!all_arrive(aside, !error.empty())) {
    fmt::print(stderr, "error on rank {}: {}\n", aside.rank(), error);
    MPI_Abort(aside.handle(), status);
  }
  aside.broadcast(error, aside.min(error.empty() ? aside.size() - 1 : aside.rank()));
  return {aside.max(status), error};
}

int exit_status_of(const Communicator& ranks, const std::function<int()>& work) {
  const auto [status, error] = run_on_all(ranks, work);
  if (ranks.rank() == 0 && !error.empty())
    fmt::print(stderr, "{}: {}\n", status == stopped ? "stopped" : "error", error);
  return status;
}

}  // namespace kiln::internal
