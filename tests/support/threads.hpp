#pragma once

#include "kiln/core/threads.hpp"

namespace kiln::testing {

/// Gives set-up loops this many threads until the end of the scope, however few cores there are.
class ScopedThreads {
 public:
  explicit ScopedThreads(int count) { internal::set_host_threads(count); }
  ~ScopedThreads() { internal::set_host_threads(before_); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;

 private:
  int before_ = internal::host_threads();
};

}  // namespace kiln::testing
