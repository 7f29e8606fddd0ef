#include "kiln/io/vtk/vtk_cell.hpp"

#include <algorithm>
#include <array>

#include "kiln/mesh/topology/lattice.hpp"

namespace kiln::internal {
namespace {

// VTK lists a cell's points entity by entity, with x fastest in each. A hexahedron's upright edges stand as in VTK 9:
// the VTKHDF reader, unlike the XML one, never converts from the older order.
std::vector<int> product_order(const CellType& cell, int degree) {
  // For each dimension, in the numbers of ElementPart: the vertices, edges and faces, and then the inside.
  const std::array<std::vector<int>, 3> entity_order{{
      {0, 2, 1},
      {0, 2, 8, 6, 1, 5, 7, 3, 4},
      {0, 2, 8, 6, 18, 20, 26, 24, 1, 5, 7, 3, 19, 23, 25, 21, 9, 11, 17, 15, 12, 14, 10, 16, 4, 22, 13},
  }};
  const Lattice lattice(cell, degree);
  std::vector<int> order;
  for (const int entity : entity_order[cell.dimension - 1]) {
    for (int n = 0; n < lattice.size(); ++n) {
      if (lattice.entity(n) == entity) order.push_back(n);
    }
  }
  return order;
}

// Barycentric coordinates, in whole steps.
using Steps = std::array<int, 4>;

// Lists `base` plus each way to share `degree` steps among the corners: the vertices, edges and faces, and then the
// inside. The points inside a face or the cell are listed like those of a smaller one.
void list_simplex(const std::vector<int>& corners, Steps base, int degree, std::vector<Steps>& points) {
  if (degree == 0) points.push_back(base);
  if (degree <= 0) return;
  const auto add = [&](int from, int to, int step) {
    Steps& point = points.emplace_back(base);
    point[corners[from]] += degree - step;
    point[corners[to]] += step;
  };
  const auto add_inside = [&](const std::vector<int>& of) {
    Steps inner = base;
    for (const int corner : of) ++inner[corner];
    list_simplex(of, inner, degree - static_cast<int>(of.size()), points);
  };
  const bool is_solid = corners.size() == 4;
  for (int c = 0; c < std::ssize(corners); ++c) add(c, c, 0);
  constexpr std::array<std::array<int, 2>, 6> edges{{{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}}};
  for (int e = 0; e < (is_solid ? 6 : 3); ++e) {
    for (int step = 1; step < degree; ++step) add(edges[e][0], edges[e][1], step);
  }
  if (is_solid) {
    for (const std::vector<int>& face : {std::vector{0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}}) add_inside(face);
  }
  add_inside(corners);
}

std::vector<int> simplex_order(const CellType& cell, int degree) {
  std::vector<Steps> points;
  list_simplex(cell.entities[cell.inside].corners, {}, degree, points);
  const std::vector<LatticePoint> nodes = cell.lattice(degree);
  std::vector<int> order(points.size());
  std::ranges::transform(points, order.begin(), [&](const Steps& at) {
    return static_cast<int>(std::ranges::find(nodes, LatticePoint{at[1], at[2], at[3]}) - nodes.begin());
  });
  return order;
}

}  // namespace

std::uint8_t vtk_type(const CellType& cell) {
  constexpr std::uint8_t curve = 68, triangle = 69, quadrilateral = 70, tetrahedron = 71, hexahedron = 72;
  const auto types =
      cell.is_product ? std::array{curve, quadrilateral, hexahedron} : std::array{curve, triangle, tetrahedron};
  return types.at(cell.dimension - 1);
}

std::vector<int> vtk_order(const CellType& cell, int degree) {
  return cell.is_product ? product_order(cell, degree) : simplex_order(cell, degree);
}

}  // namespace kiln::internal
