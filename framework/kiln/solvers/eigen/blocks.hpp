// Products of blocks of vectors, a few columns to a pass. Small matrices are [column][row].
#pragma once

#include <span>
#include <vector>

#include "kiln/linalg/vector.hpp"

namespace kiln::internal {

/// Inner products that gather on the device, so that the host waits once for all of them. Collective.
class QueuedProducts {
 public:
  /// `capacity` counts the numbers between two calls of `take`.
  QueuedProducts(const Runtime& runtime, Size capacity);

  /// Queues those of x with each of the vectors.
  void add(std::span<const Vector> vectors, const Vector& x);
  /// All, in the order in which they were queued.
  std::vector<double> take();

 private:
  Array<double> sums_;
  Size count_ = 0;
};

/// to = from factors. The blocks share no vector.
void multiply(std::span<const Vector> from, const std::vector<double>& factors, std::span<Vector> to);

}  // namespace kiln::internal
