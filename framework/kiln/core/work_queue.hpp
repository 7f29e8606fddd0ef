#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace kiln::internal {

/// Runs tasks in order on a thread of its own. Only the main thread may call MPI, HDF5 or the device, so they must not.
/// After a task has thrown, no other runs.
class WorkQueue {
 public:
  WorkQueue() = default;
  /// Waits for the task under way, and drops the rest.
  ~WorkQueue();
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;

  void add(std::function<void()> task);
  bool is_idle();
  /// Until it is idle. Throws what a task has thrown.
  void wait();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  ///< The first may be under way.
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::thread thread_{[this] { serve(); }};
};

}  // namespace kiln::internal
