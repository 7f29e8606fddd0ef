#include "apps/cli/exit.hpp"

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

#include "kiln/core/error.hpp"
#include "kiln/core/timers.hpp"

namespace kiln::apps {
namespace {

constexpr double patience_seconds = 5;

struct Ending {
  int status = 0;
  std::string error;
};

Ending ending_of(const std::function<int()>& work) {
  try {
    return {work()};
  } catch (const InputError& error) {
    return {2, error.what()};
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

int exit_status_of(const Communicator& ranks, const std::function<int()>& work) {
  // The work may be in the middle of a collective call on its own communicator.
  const Communicator aside(ranks.handle());
  const auto [status, error] = ending_of(work);
  std::fflush(stdout);
  if (!all_arrive(aside, !error.empty())) {
    fmt::print(stderr, "error on rank {}: {}\n", aside.rank(), error);
    MPI_Abort(aside.handle(), status);
  }
  if (aside.min(error.empty() ? aside.size() : aside.rank()) == aside.rank()) fmt::print(stderr, "error: {}\n", error);
  return aside.max(status);
}

}  // namespace kiln::apps
