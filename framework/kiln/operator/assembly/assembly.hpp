// Diagonals and matrices, from stored tangents. They need no kernel of the physics.
#pragma once

#include <optional>
#include <vector>

#include "kiln/linalg/sparse_matrix.hpp"
#include "kiln/operator/assembly/element_matrices.hpp"
#include "kiln/operator/constraints.hpp"

namespace kiln::internal {

/// Adds the couplings of the components at each node of one term. Keeps its kernel between calls.
class DiagonalAssembler {
 public:
  /// Collective.
  explicit DiagonalAssembler(const Term& term);
  /// What that compiles.
  static Source source(const Term& term);

  /// Adds to a vector of the space, or with `whole_blocks` to one of [column component][row component][node].
  /// Collective.
  void add(const StoredTangent& tangent, bool whole_blocks, Vector& result);

 private:
  Space space_;
  TangentSide rows_, columns_;
  bool is_separable_;
  std::shared_ptr<Port> port_;
  ElementKernel kernel_;
  Array<int> places_;
};

/// Sums terms into a matrix whose bits do not depend on the partition. Everything here is collective.
class MatrixAssembler {
 public:
  /// Fixed rows and columns are empty, but for ones on the diagonal if `has_diagonal`.
  MatrixAssembler(const Space& rows, const Space& columns, const std::optional<Constraints>& fixed_rows,
                  const std::optional<Constraints>& fixed_columns, bool has_diagonal);

  void add(const Term& term, const StoredTangent& tangent);
  SparseMatrix finish() const;

 private:
  MatrixSide rows_, columns_;
  std::vector<double> fixed_rows_, fixed_columns_;  ///< [component][own or ghost node], or empty.
  bool has_diagonal_;
  std::vector<ElementMatrices> parts_;
};

/// The matrix of a space of fields, from its blocks: [row field][column field].
SparseMatrix joined_blocks(const std::vector<std::vector<SparseMatrix>>& blocks);

}  // namespace kiln::internal
