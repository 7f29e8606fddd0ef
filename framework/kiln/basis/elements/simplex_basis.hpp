// Lagrange polynomials on triangles and tetrahedra.
#pragma once

#include <span>
#include <vector>

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// [node][dimension], by the recursive rule of T. Isaac, SIAM J. Sci. Comput. 42 (2020) A4046. They are symmetric, each
/// face has the nodes of a triangle, and each edge the Gauss-Lobatto points. Interpolation stays well conditioned.
std::vector<double> simplex_nodes(int dimension, int degree);

/// The Lagrange polynomials of those nodes at some points, [point][dimension]. Zeros and ones are exact.
CellTable simplex_table(int dimension, int degree, std::span<const double> points);

}  // namespace kiln::internal
