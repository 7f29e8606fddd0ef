#pragma once

#include <span>
#include <vector>

#include "kiln/linalg/sparse/block_matrix.hpp"
#include "kiln/operator/assembly/element_matrices.hpp"

namespace kiln::internal {

/// Sums the terms of an operator on one rank into a matrix that stays on the device. Rows and columns are nodes, in the
/// order of their global ids. The pattern is worked out once.
class DeviceAssembler {
 public:
  DeviceAssembler(const Space& space, std::span<const Term* const> terms);

  /// With a tangent for each term. No unknown is fixed.
  BlockMatrix assemble(std::span<const StoredTangent> tangents) const;

 private:
  /// [item of any term][node]: global ids. The padding between the terms has none.
  BlockMatrix item_nodes() const;
  void add(const Term& term, const StoredTangent& tangent, Index first_item, BlockMatrix& matrix) const;

  Space space_;
  std::vector<const Term*> terms_;
  BlockMatrix items_;
  ByColumn uses_;
  BlockMatrix pattern_;
};

}  // namespace kiln::internal
