#pragma once

#include <algorithm>
#include <functional>

#include "kiln/space/space.hpp"

namespace kiln {

/// The best of five batches, each of at least 50 ms.
inline double gdofs_per_second(const Space& space, const std::function<void()>& apply) {
  const Runtime& runtime = space.runtime();
  const auto seconds_each = [&](int repeats) {
    const Stopwatch watch;
    for (int i = 0; i < repeats; ++i) apply();
    runtime.device().synchronize();
    return runtime.communicator().max(watch.seconds()) / repeats;
  };
  seconds_each(1);
  double best = seconds_each(1);
  for (int batch = 0; batch < 5; ++batch) best = std::min(best, seconds_each(static_cast<int>(0.05 / best) + 1));
  return 1e-9 * static_cast<double>(space.global_size()) / best;
}

}  // namespace kiln
