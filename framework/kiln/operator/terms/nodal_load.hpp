#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kiln/space/space.hpp"

namespace kiln::internal {

/// A total load on a group of points or edges, on which no kernel runs. Points share it equally, and edges by length.
class NodalLoad {
 public:
  /// `total` gives a number for each component. Collective.
  NodalLoad(const Space& space, const Group& group, std::function<std::vector<double>(double time)> total);

  /// Subtracts the load from y.
  void operator()(double time, Vector& y) const;

 private:
  struct Arrays {
    Array<Index> nodes;
    Array<double> shares;
  };

  Size stride_;
  std::function<std::vector<double>(double)> total_;
  std::shared_ptr<Arrays> arrays_;
};

}  // namespace kiln::internal
