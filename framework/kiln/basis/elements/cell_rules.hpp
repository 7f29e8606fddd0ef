// What a Quadrature stands for on each type of cell. `part` is the cell's own kind, or that of a face, which lies where
// Element::turned_to puts it.
#pragma once

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// The points one by one, in the cell's coordinates. Gauss-Lobatto points stand for the nodes, and those have no
/// weights. A tetrahedron's go orbit by orbit: see half_turns.hpp. A product has such a rule only for its inside.
CellRule cell_rule(const CellType& cell, CellKind part, const Quadrature& quadrature);

Size point_count(const CellType& cell, CellKind part, const Quadrature& quadrature);

/// The degree that a rule needs to give a cell's volume, as far as there are rules.
int volume_degree(const CellType& cell, int geometry_degree);

/// The rule for elements of a degree if none is given.
Quadrature usual_quadrature(const CellTypes& cells, int degree, int geometry_degree);

}  // namespace kiln::internal
