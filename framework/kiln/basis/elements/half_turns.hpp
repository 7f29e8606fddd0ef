// The three half turns that take a tetrahedron to itself. Turn t exchanges each corner c with corner c ^ t.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// [turn]: where a point goes. Turn 0 leaves it.
using TurnOrbit = std::array<int, 4>;

/// Of a set of points, [point][3], that the turns take to itself. They are ordered by their first points.
std::vector<TurnOrbit> half_turn_orbits(std::span<const double> points);

/// A table of such points and such nodes, as kernel::SymmetricTable has it.
std::vector<double> symmetric_entries(const CellTable& table, int parts, const std::vector<TurnOrbit>& points,
                                      const std::vector<TurnOrbit>& nodes);

}  // namespace kiln::internal
