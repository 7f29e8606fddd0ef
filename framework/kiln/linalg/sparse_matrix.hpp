#pragma once

#include <vector>

#include "kiln/core/index.hpp"

namespace kiln {

/// One rank's rows of an assembled matrix, on the host and in the order of the vector's entries.
/// The global id of an unknown is its node's global id times the number of components, plus its component.
struct SparseMatrix {
  GlobalIndex global_rows = 0, global_columns = 0;
  std::vector<GlobalIndex> row_ids;  ///< [row]
  std::vector<Size> row_starts;      ///< [row + 1], into columns and values.
  std::vector<GlobalIndex> columns;  ///< Global ids, ascending in each row.
  std::vector<double> values;
};

}  // namespace kiln
