#pragma once

#include <vector>

#include "kiln/operator/terms/tangent.hpp"

namespace kiln::internal {

/// The rows or the columns of a matrix, as nodes with `block` unknowns each. A space that was made from arrays has its
/// components anywhere in a vector, so there each entry counts as a node.
struct MatrixSide {
  explicit MatrixSide(Space of);

  Size per_item(const Domain& domain) const { return domain.element(space).size() * space.components() / block; }
  /// [item][node], with -1 for padding.
  std::vector<Index> item_nodes(const Domain& domain) const;

  Space space;
  int block;
  Index owned;
  std::vector<GlobalIndex> ids;  ///< Of own nodes, then of others, which may repeat.
};

/// Gives one column of all of a term's element matrices at a time. Everything here is collective.
class ElementColumns {
 public:
  ElementColumns(const Term& term, StoredTangent tangent);
  /// What that compiles.
  static Source source(const Term& term, const TangentPattern& pattern);

  /// Columns go [component][node]. The results, on the device, go [item][component][node], with the items interleaved.
  void write(Size column, double* results);
  /// The same for some items, whose results start at `results`. Not collective.
  void write(Size column, Domain::Segment items, double* results);

 private:
  StoredTangent tangent_;
  ElementKernel kernel_;
  Size height_;  ///< The rows of one item.
};

/// Dense matrices of some items, on the host. Their rows and columns go [component][node].
struct ElementMatrices {
  Size row_nodes, column_nodes, height;
  int interleave = 1;
  std::vector<GlobalIndex> keys;     ///< [item]: an order that does not depend on the partition.
  std::vector<Index> rows, columns;  ///< [item][node]
  std::vector<double> values;        ///< [column][item][row], with the items interleaved.

  Size items() const { return std::ssize(keys); }
  Size column_stride() const { return items() * height; }
  /// The place of a row's value in the first column.
  Size start(Size item, Size node, Size component) const {
    return item_start(item, height, interleave) + (component * row_nodes + node) * interleave;
  }
};

/// Applies the tangent to each unit vector of an element. Columns that are marked, [component][own or ghost node], are
/// left zero. Collective.
ElementMatrices element_matrices(const Term& term, const StoredTangent& tangent, const MatrixSide& rows,
                                 const MatrixSide& columns, std::span<const double> marks);

/// Sends the rows of ghosts to their owners. Returns those that arrive, as items of one row node, whose column nodes
/// are added to `columns`. Collective.
std::vector<ElementMatrices> exchange_ghost_rows(const ElementMatrices& mine, const MatrixSide& rows,
                                                 MatrixSide& columns);

}  // namespace kiln::internal
