// Shape functions on a pyramid. No polynomials match both a hexahedron on its base and tetrahedra on its sides, so
// these span the rational space of M. Bergot, G. Cohen and M. Durufle, J. Sci. Comput. 42 (2010) 345. It holds all
// polynomials of the degree, and is itself one in the coordinates x / (1 - z), y / (1 - z) and z.
#pragma once

#include <span>
#include <vector>

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// [node][3]. They are symmetric, and each face has the nodes of a quadrilateral or a triangle.
std::vector<double> pyramid_nodes(int degree);

/// The functions that are 1 at one of those nodes and 0 at the rest, at some points: [point][3]. Derivatives at the
/// apex depend on the way to it, and are those along the axis.
CellTable pyramid_table(int degree, std::span<const double> points);

}  // namespace kiln::internal
