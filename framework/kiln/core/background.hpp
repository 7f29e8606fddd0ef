#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace kiln::internal {

/// Runs work on this rank's spare cores, in the order given. At its end it drops what has not begun.
class Background {
 public:
  ~Background();

  /// Whoever waits for the work before a spare core has begun it, does it.
  template <class Work>
  auto start(Work work) {
    auto result = std::async(std::launch::deferred, std::move(work)).share();
    queue([result] { result.wait(); });
    return result;
  }

 private:
  void queue(std::function<void()> work);
  void serve();

  std::mutex guard_;
  std::deque<std::function<void()>> waiting_;
  int serving_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace kiln::internal
