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

int number_in(const std::vector<LatticePoint>& nodes, const LatticePoint& node) {
  return static_cast<int>(std::ranges::find(nodes, node) - nodes.begin());
}

std::vector<int> simplex_order(const CellType& cell, int degree) {
  std::vector<Steps> points;
  list_simplex(cell.entities[cell.inside].corners, {}, degree, points);
  const std::vector<LatticePoint> nodes = cell.lattice(degree);
  std::vector<int> order(points.size());
  std::ranges::transform(points, order.begin(),
                         [&](const Steps& at) { return number_in(nodes, {at[1], at[2], at[3]}); });
  return order;
}

// Each of its entities is a part of the triangle at some heights. The triangle's edges run round it, and its inside
// goes row by row.
std::vector<int> prism_order(const CellType& cell, int degree) {
  using Part = std::vector<std::array<int, 2>>;
  const Part corners{{0, 0}, {degree, 0}, {0, degree}};
  std::array<Part, 3> edges;
  Part inside;
  std::vector<int> between;
  for (int step = 1; step < degree; ++step) {
    edges[0].push_back({step, 0});
    edges[1].push_back({degree - step, step});
    edges[2].push_back({0, degree - step});
    for (int x = 1; x + step < degree; ++x) inside.push_back({x, step});
    between.push_back(step);
  }
  const std::vector<LatticePoint> nodes = cell.lattice(degree);
  std::vector<int> order;
  const auto add = [&](const Part& part, const std::vector<int>& heights) {
    for (const int z : heights) {
      for (const auto [x, y] : part) order.push_back(number_in(nodes, {x, y, z}));
    }
  };
  add(corners, {0, degree});
  for (const int z : {0, degree}) {
    for (const Part& edge : edges) add(edge, {z});
  }
  for (const auto& corner : corners) add({corner}, between);
  add(inside, {0, degree});
  for (const Part& edge : edges) add(edge, between);
  add(inside, between);
  return order;
}

}  // namespace

VtkCell::VtkCell(const CellType& cell, int degree) : degree_(degree), nodes_(cell.node_count(degree)) {
  // By CellKind. A point is never a cell.
  constexpr std::array<std::uint8_t, cell_kinds> types{1, 68, 69, 70, 71, 14, 73, 72};
  type_ = types.at(static_cast<int>(cell.kind));
  if (cell.is_product) {
    order_ = product_order(cell, degree);
  } else if (cell.is_simplex()) {
    order_ = simplex_order(cell, degree);
  } else if (cell.kind == CellKind::prism) {
    order_ = prism_order(cell, degree);
  } else if (degree == 1) {
    order_ = {0, 1, 3, 2, 4};
  } else {
    type_ = types.back();
    collapse_hexahedron(cell);
  }
}

void VtkCell::collapse_hexahedron(const CellType& pyramid) {
  const std::vector<LatticePoint> nodes = pyramid.lattice(degree_);
  for (const int point : product_order(CellType::cube(3), degree_)) {
    const auto [i, j, z] = digits(point, degree_ + 1);
    // These count in steps of 1 / degree^2.
    const int x = i * (degree_ - z), y = j * (degree_ - z);
    if (x % degree_ == 0 && y % degree_ == 0) {
      order_.push_back(number_in(nodes, {x / degree_, y / degree_, z}));
    } else {
      order_.push_back(static_cast<int>(points()));
      const double steps = degree_;
      own_points_.insert(own_points_.end(), {x / (steps * steps), y / (steps * steps), z / steps});
    }
  }
}

Resampling VtkCell::resampling(const Element& element) const {
  Resampling result = element.to_even_points(degree_);
  if (own_points_.empty()) return result;
  const BasisTable more = element.to_points(own_points_).table;
  result.table.points += more.points;
  result.table.values.insert(result.table.values.end(), more.values.begin(), more.values.end());
  return result;
}

}  // namespace kiln::internal
