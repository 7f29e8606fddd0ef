#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kiln/linalg/vector.hpp"

namespace kiln::internal {

/// All that a solver needs to go on with the same bits in another run. Its keeper stores it under these names, and
/// need not know what they mean. It is empty if there is nothing to keep.
struct SolverSnapshot {
  std::vector<std::pair<std::string, double>> numbers;
  /// On the solver's space.
  std::map<std::string, std::shared_ptr<Vector>> vectors;
};

}  // namespace kiln::internal
