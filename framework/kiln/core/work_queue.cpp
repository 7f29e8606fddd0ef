#include "kiln/core/work_queue.hpp"

namespace kiln::internal {

WorkQueue::~WorkQueue() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void WorkQueue::add(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (!failure_) tasks_.push_back(std::move(task));
  changed_.notify_all();
}

bool WorkQueue::is_idle() {
  const std::lock_guard lock(mutex_);
  return tasks_.empty();
}

void WorkQueue::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void WorkQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closing_ || !tasks_.empty(); });
    if (is_closing_) return;
    const std::function<void()> task = std::move(tasks_.front());
    lock.unlock();
    try {
      task();
      lock.lock();
      tasks_.pop_front();
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      tasks_.clear();
    }
    changed_.notify_all();
  }
}

}  // namespace kiln::internal
