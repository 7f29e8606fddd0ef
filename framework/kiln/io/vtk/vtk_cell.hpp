#pragma once

#include <cstdint>
#include <vector>

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// One of VTK's Lagrange cells. Its points are the evenly spaced nodes of a lattice, and then any that it has alone.
///
/// VTK has no Lagrange pyramid. Above degree 1 a hexahedron whose top is the apex stands for one, since its polynomials
/// hold the pyramid's functions exactly.
class VtkCell {
 public:
  VtkCell(const CellType& cell, int degree);

  std::uint8_t type() const { return type_; }
  /// [VTK's point]: which of the cell's points it is.
  const std::vector<int>& order() const { return order_; }
  Size nodes() const { return nodes_; }
  Size points() const { return nodes_ + std::ssize(own_points_) / 3; }

  /// From the nodes of an element on the same cell.
  Resampling resampling(const Element& element) const;

 private:
  void collapse_hexahedron(const CellType& pyramid);

  int degree_;
  Size nodes_;
  std::uint8_t type_;
  std::vector<int> order_;
  std::vector<double> own_points_;  ///< [point][3], in the reference cell.
};

inline PerCell<VtkCell> vtk_cells(const CellTypes& cells, int degree) {
  return {cells, [&](const CellType& cell) { return VtkCell(cell, degree); }};
}

}  // namespace kiln::internal
