#pragma once

#include <span>
#include <vector>

#include "kiln/basis/basis.hpp"
#include "kiln/basis/elements/cell_types.hpp"
#include "kiln/basis/elements/simplex_rules.hpp"

namespace kiln::internal {

/// All of an element's shape functions at some points.
struct CellTable {
  int points = 0, functions = 0;
  /// The value, and then the derivative along each direction.
  int parts = 0;
  std::vector<double> entries;  ///< [point][part][function]

  Size place(Size point, Size part, Size function) const { return (point * parts + part) * functions + function; }
  double at(Size point, Size part, Size function) const { return entries[place(point, part, function)]; }
};

/// Takes values at an element's nodes to other points, on the host.
struct Resampling {
  /// Its values are applied in so many passes: one for each direction of a product, and otherwise one in all.
  BasisTable table;
  int passes;

  Size points() const { return power(table.points, passes); }
  /// [node][width] becomes [point][width]. `work` is reused between calls.
  void apply(int width, const double* from, double* to, std::vector<double>& work) const {
    interpolate(table, passes, width, from, to, work);
  }
};

/// A reference cell with a shape function for each node: a cheap value. Lattice says which entity has each node.
class Element {
 public:
  /// Of a cell that is no product.
  static constexpr int max_dense_degree = max_simplex_rule_degree / 2;

  /// Lagrange functions. The nodes on every edge are the Gauss-Lobatto points.
  Element(const CellType& cell, int degree);
  /// The products of any 1D functions.
  Element(int dimension, Basis line);

  const CellType& cell() const { return *cell_; }
  int degree() const { return line_.size() - 1; }
  Size size() const { return size_; }
  /// The functions along an edge. Those of a product cell are their products.
  const Basis& line() const { return line_; }

  /// Where the nodes lie in the reference cell: [node][dimension].
  std::vector<double> nodes() const;
  /// Where to look for a fold: the nodes, and for a pyramid four more points. Its derivatives at the apex depend on the
  /// way there, so these lie just short of it on each edge.
  std::vector<double> fold_samples() const;
  /// The points are [point][dimension].
  CellTable at(std::span<const double> points) const;

  /// To any points: [point][dimension].
  Resampling to_points(std::span<const double> points) const;
  /// To the nodes of the Lagrange element of another degree.
  Resampling to_nodes(int degree) const;
  /// To as many points, evenly spaced.
  Resampling to_even_points(int degree) const;

  /// [node]: which node stands there once the element is turned or mirrored so that these corners lie at its origin and
  /// at the end of each axis.
  std::vector<int> turned(std::span<const int> frame) const;
  /// The same for the turn that makes a face the lower end of the last direction, or a side that of y. For the inside
  /// there is none.
  std::vector<int> turned_to(int entity) const;

 private:
  const CellType* cell_;
  Basis line_;
  Size size_;
};

/// The Lagrange elements of one degree.
inline PerCell<Element> elements_of(const CellTypes& cells, int degree) {
  return {cells, [&](const CellType& cell) { return Element(cell, degree); }};
}

}  // namespace kiln::internal
