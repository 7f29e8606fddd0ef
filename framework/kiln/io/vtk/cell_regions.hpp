#pragma once

#include <map>
#include <string>
#include <vector>

#include "kiln/mesh/mesh.hpp"

namespace kiln::internal {

struct CellRegions {
  /// Collective.
  explicit CellRegions(const Mesh& mesh);

  /// [element]: the number of the smallest region that holds it, or 0 if none does.
  std::vector<Size> numbers;
  std::map<int, std::string> names;  ///< Of the regions that have one, by number.
};

}  // namespace kiln::internal
