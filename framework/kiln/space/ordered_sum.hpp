#pragma once

#include <cstddef>

#include "kiln/linalg/exchange.hpp"
#include "kiln/space/node_moves.hpp"

namespace kiln::internal {

/// Adds the results of a domain's items to a vector in the order of their elements' global ids, so that the sum has the
/// same bits on any partition. Results for a ghost travel one by one, since a partial sum would round differently.
class OrderedSum {
 public:
  /// Collective.
  OrderedSum(Domain& domain, const Space& space, Precision precision, int interleave);

  /// Where the kernel stores its results: [item][component][node], interleaved.
  void* results() const { return results_.get(); }

  /// After the halo items are done.
  void start();
  /// After all items are done.
  void finish(void* y);

  struct Plan;

 private:
  Space space_;
  Precision precision_;
  Index component_stride_;
  std::shared_ptr<const Plan> plan_;
  std::shared_ptr<void> results_;
  Exchange<std::byte> exchange_;
};

}  // namespace kiln::internal
