// Diagonals and matrices, from stored tangents. They need no kernel of the physics.
#pragma once

#include <optional>
#include <vector>

#include "kiln/linalg/sparse_matrix.hpp"
#include "kiln/operator/constraints.hpp"
#include "kiln/operator/tangent.hpp"

namespace kiln::internal {

/// Adds the couplings of the components at each node of one term. Keeps its kernel between calls.
class DiagonalAssembler {
 public:
  /// Collective.
  explicit DiagonalAssembler(const Term& term);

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

class MatrixAssembler {
 public:
  MatrixAssembler(Space rows, Space columns) : rows_(std::move(rows)), columns_(std::move(columns)) {}

  /// Adds the term's element matrices, which it finds by applying them to unit vectors. Collective.
  void add(const Term& term, const StoredTangent& tangent);
  /// Collective.
  SparseMatrix finish(const std::optional<Constraints>& constraints);

  /// A row and column are a node of this rank, its own or a ghost, times the components, plus a component.
  struct Entry {
    GlobalIndex row, column;
    double value;
  };

 private:
  void apply_constraints(const Constraints& constraints);
  void send_ghost_rows();

  Space rows_, columns_;
  std::vector<Entry> entries_;
};

}  // namespace kiln::internal
