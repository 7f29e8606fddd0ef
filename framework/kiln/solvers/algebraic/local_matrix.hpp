#pragma once

#include <vector>

#include "kiln/linalg/sparse/block_matrix.hpp"

namespace kiln::internal {

/// Compressed rows of a matrix that one rank holds whole, on the host.
struct LocalMatrix {
  Index width = 0;
  std::vector<Size> row_starts = {0};
  std::vector<Index> columns;
  std::vector<double> values;

  Index rows() const { return static_cast<Index>(row_starts.size()) - 1; }
  std::vector<double> diagonal() const;
  /// The same on a device.
  BlockMatrix on(const Device& device) const;
};

}  // namespace kiln::internal
