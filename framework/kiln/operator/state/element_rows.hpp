#pragma once

#include <string>
#include <vector>

namespace kiln::internal {

/// Numbers for each of this rank's elements, which a checkpoint can keep whatever the partition.
struct ElementRows {
  std::string layout;  ///< Rows fit only states that give the same text.
  int width = 0;
  std::vector<double> values;  ///< [element][width]
};

}  // namespace kiln::internal
