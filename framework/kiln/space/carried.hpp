#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kiln/space/space.hpp"

namespace kiln {

/// Handles to what an object carries from step to step, by name. A restart overwrites those that its checkpoint has.
struct Carried {
  struct Values {
    Space space;
    std::shared_ptr<Vector> vector;
  };

  void add(const std::string& name, const Space& space, const Vector& vector) {
    vectors.insert_or_assign(name, Values{space, std::make_shared<Vector>(vector.share())});
  }

  std::map<std::string, Values> vectors;
  /// Each list is the same on all ranks, and keeps its length.
  std::map<std::string, std::shared_ptr<std::vector<double>>> numbers;
};

}  // namespace kiln
