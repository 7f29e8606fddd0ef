// Values at the evenly spaced points of Lagrange cells, evaluated on the device. Everything here is collective.
#pragma once

#include <span>
#include <vector>

#include "kiln/io/vtk/vtk_cell.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {

/// Some points of this rank's cells, ascending. Point n of element e is n + e * stride.
struct CellPoints {
  const PerCell<VtkCell>& cells;
  Size stride;
  std::span<const Size> numbers;
};

/// Where a field's components go in the rows of a table. Other columns are zero.
struct Columns {
  std::vector<int> of_component;
  int width;
};

/// Sets `rows`, [point][width], on the host.
void evaluate_field(const Space& space, const Vector& field, const CellPoints& points, const Columns& columns,
                    std::span<double> rows);

/// The same for the points' places on the space's mesh: [point][3].
void locate_points(const Space& space, const CellPoints& points, std::span<double> rows);

}  // namespace kiln::internal
