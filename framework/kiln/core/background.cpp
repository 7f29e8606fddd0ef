#include "kiln/core/background.hpp"

#include "kiln/core/threads.hpp"

namespace kiln::internal {

Background::~Background() {
  const std::scoped_lock lock(guard_);
  waiting_.clear();
}

void Background::queue(std::function<void()> work) {
  const std::scoped_lock lock(guard_);
  waiting_.push_back(std::move(work));
  if (serving_ + 1 >= host_threads()) return;
  threads_.emplace_back([this] { serve(); });
  ++serving_;
  add_busy_threads(1);
}

void Background::serve() {
  std::unique_lock lock(guard_);
  while (!waiting_.empty()) {
    const std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    work();
    lock.lock();
  }
  --serving_;
  add_busy_threads(-1);
}

}  // namespace kiln::internal
