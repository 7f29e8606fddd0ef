#include "kiln/core/threads.hpp"

#include <sched.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include "kiln/core/host.hpp"

namespace kiln::internal {
namespace {

std::atomic<int> thread_limit = 1, busy_threads = 0;

}  // namespace

std::vector<int> allowed_cores() {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

int host_threads() { return thread_limit; }

void set_host_threads(int count) { thread_limit = std::max(count, 1); }

void add_busy_threads(int change) { busy_threads += change; }

void for_tasks(const std::string& label, Size count, const std::function<void(Size)>& task) {
  std::atomic<Size> next = 0;
  std::mutex guard;
  Size first_failed = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (Size i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(guard);
        if (i < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, i);
      }
    }
  };
  push_profiling_region(label);
  {
    std::vector<std::jthread> helpers;
    const Size threads = std::min<Size>(count, thread_limit - busy_threads);
    try {
      while (std::ssize(helpers) + 1 < threads) helpers.emplace_back(work);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): under a limit on threads, fewer do the work.
    }
    work();
  }
  pop_profiling_region();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kiln::internal
