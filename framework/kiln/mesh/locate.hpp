#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "kiln/mesh/mesh.hpp"

namespace kiln {

struct Location {
  int rank = 0;
  /// On that rank; -1 on the others.
  Index element = -1;
  /// Coordinates in [-1, 1] within the element, on that rank. In a triangle or tetrahedron they are the barycentric
  /// coordinates of all corners but the first.
  std::array<double, 3> reference{};
};

/// Finds points, [point][dimension], which all ranks give alike. A point that elements share goes to the one with the
/// lowest id. A point outside by up to 1e-3 of a curved element's size, or 1e-6 of a straight one's, moves onto the
/// element; one further out is an error. Collective.
std::vector<Location> locate(const Mesh& mesh, std::span<const double> points);

/// The same for one point, among a region's elements. Nothing if it lies outside them. Collective.
std::optional<Location> locate_in(const Mesh& mesh, const Group& region, std::span<const double> point);

}  // namespace kiln
