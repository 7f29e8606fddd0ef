// Moving and measuring a mesh. Everything here is collective.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// Changes a batch of points in place: [point][dimension].
using PointMap = std::function<void(std::span<double> points)>;

/// The mesh with geometry of the given degree, all of whose Gauss-Lobatto nodes the map has moved. An element that
/// turns inside out is an error.
Mesh moved(const Mesh& mesh, int geometry_degree, const PointMap& map);

/// Zero in the directions that the mesh lacks.
struct Bounds {
  std::array<double, 3> lower{}, upper{};
};

/// Of the elements' nodes.
Bounds bounding_box(const Mesh& mesh);

/// A hash of the elements' ids, connectivity and coordinates, which depends neither on the partition nor on rounding
/// errors.
std::uint64_t fingerprint(const Mesh& mesh);

}  // namespace kiln
