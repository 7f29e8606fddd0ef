#pragma once

#include <vector>

#include "kiln/io/inputs/stored_field.hpp"
#include "kiln/mesh/host_rows.hpp"

namespace kiln::internal {

/// A stored field at the nodes of each element of another mesh.
struct TransferredField {
  /// [component], or for gradients [component][direction]; each is [element][node], with NaN outside the file's mesh.
  std::vector<HostRows<double>> values;
  Bounds file_bounds;
  /// On all ranks: the elements with a node just outside the file's mesh, whose value is extrapolated.
  Size extrapolated = 0;
};

/// Where the field jumps, each element gets the value of its own side. The partition plays no part. Collective.
TransferredField transfer(const StoredField& field, const Mesh& mesh, int degree, bool of_gradients);

}  // namespace kiln::internal
