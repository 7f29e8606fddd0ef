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

/// The mesh as the section of a body of revolution: x is the radius, and in 2D y is the axis. Every integral on it has
/// the weight 2 pi x, and so is over the whole body. Gradients stay those of the section: a weak form adds the hoop
/// terms of a vector itself.
Mesh revolved(const Mesh& mesh);
/// The group of vertices and edges that this adds in 2D, for fixing radial components. It may be empty.
inline constexpr const char* axis_group = "on the axis";
/// Not collective.
bool is_revolved(const Mesh& mesh);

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
