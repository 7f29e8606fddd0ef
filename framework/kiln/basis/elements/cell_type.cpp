#include "kiln/basis/elements/cell_type.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

namespace kiln::internal {
namespace {

using enum CellKind;

void add_entity(CellType& cell, int dimension, std::vector<int> corners) {
  const bool is_simplex = std::ssize(corners) == dimension + 1;
  const CellKind kind = dimension == cell.dimension ? cell.kind
                        : dimension == 2            ? (is_simplex ? triangle : quadrilateral)
                                                    : (dimension == 1 ? line : point);
  cell.by_dimension.at(dimension).push_back(cell.entity_count());
  cell.entities.push_back({kind, dimension, std::move(corners)});
}

bool is_right_handed(const CellType& cell, const CellType::Entity& face) {
  const auto corner = [&](int c) -> Eigen::Vector3d { return Eigen::Vector3i(cell.corners[c].data()).cast<double>(); };
  const Eigen::Vector3d origin = corner(face.corners[0]);
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  // The cell is convex, so any way from its middle to the face leads outwards.
  axes.col(0) = cell.corner_count() * origin;
  for (int c = 0; c < cell.corner_count(); ++c) axes.col(0) -= corner(c);
  for (int a = 0; a < face.dimension; ++a) axes.col(1 + a) = corner(face.corners[face.end_of_axis(a)]) - origin;
  return axes.determinant() > 0;
}

CellType with_faces(CellType cell, std::vector<int> faces) {
  cell.inside = cell.entities_of_dimension(cell.dimension).front();
  cell.faces = std::move(faces);
  for (const int face : cell.faces) cell.entities[face].is_right_handed = is_right_handed(cell, cell.entities[face]);
  return cell;
}

CellType make_cube(CellKind kind, const char* plural, int dimension) {
  CellType cube{kind, plural, dimension, true, static_cast<double>(power(2, dimension))};
  cube.corners = cube.lattice(1);
  for (const LatticePoint& middle : cube.lattice(2)) {
    std::vector<int> corners;
    const auto is_on = [](int at, int corner_at) { return at == 1 || at == 2 * corner_at; };
    for (int c = 0; c < cube.corner_count(); ++c) {
      if (std::ranges::equal(middle, cube.corners[c], is_on)) corners.push_back(c);
    }
    add_entity(cube, static_cast<int>(std::ranges::count(middle, 1)), corners);
  }
  std::vector<int> faces(Size{2} * dimension);
  for (int f = 0; f < 2 * dimension; ++f) {
    faces[f] = cube.entity_count() / 2 + (f % 2 * 2 - 1) * static_cast<int>(power(3, f / 2));
  }
  return with_faces(cube, faces);
}

// An entity's number, plus one, has a bit for each of its corners.
CellType make_simplex(CellKind kind, const char* plural, int dimension) {
  CellType simplex{kind, plural, dimension, false, dimension == 2 ? 1.0 / 2 : 1.0 / 6};
  simplex.corners = simplex.lattice(1);
  for (int bits = 1; bits < 2 << dimension; ++bits) {
    std::vector<int> corners;
    for (int c = 0; c <= dimension; ++c) {
      if ((bits >> c & 1) != 0) corners.push_back(c);
    }
    add_entity(simplex, static_cast<int>(corners.size()) - 1, corners);
  }
  const std::vector<int>& faces = simplex.entities_of_dimension(dimension - 1);
  return with_faces(simplex, {faces.rbegin(), faces.rend()});
}

// Its entities are the vertices, then the edges and faces as they are listed, and then the inside.
CellType make_solid(CellKind kind, const char* plural, double volume,
                    const std::vector<std::vector<int>>& edges_and_faces) {
  CellType solid{kind, plural, 3, false, volume};
  solid.corners = solid.lattice(1);
  std::vector<int> all(solid.corners.size());
  std::iota(all.begin(), all.end(), 0);
  for (const int corner : all) add_entity(solid, 0, {corner});
  for (const std::vector<int>& corners : edges_and_faces) add_entity(solid, corners.size() == 2 ? 1 : 2, corners);
  add_entity(solid, 3, all);
  return with_faces(solid, solid.entities_of_dimension(2));
}

// Of the first `count` coordinates. Negative barycentric coordinates become zero, and the rest are scaled to make up
// for it.
void clamp_to_simplex(std::array<double, 3>& at, int count) {
  double total = std::max(std::accumulate(at.begin(), at.begin() + count, 1.0, std::minus()), 0.0);
  for (int d = 0; d < count; ++d) total += at[d] = std::max(at[d], 0.0);
  for (int d = 0; d < count; ++d) at[d] /= total;
}

}  // namespace

double inner_nodes(CellKind kind, double degree) {
  const double in_line = degree - 1, in_triangle = in_line * (degree - 2) / 2;
  const std::array<double, cell_kinds> counts{1,
                                              in_line,
                                              in_triangle,
                                              in_line * in_line,
                                              in_triangle * (degree - 3) / 3,
                                              in_triangle * (2 * degree - 3) / 3,
                                              in_triangle * in_line,
                                              in_line * in_line * in_line};
  return counts.at(static_cast<int>(kind));
}

int CellType::Entity::end_of_axis(int axis) const {
  return kind == triangle || kind == tetrahedron || kind == prism ? 1 + axis : 1 << axis;
}

const CellType& CellType::of(CellKind kind) {
  // clang-format off
  static const std::array all{
      make_cube(line, "lines", 1),
      make_simplex(triangle, "triangles", 2),
      make_cube(quadrilateral, "quadrilaterals", 2),
      make_simplex(tetrahedron, "tetrahedra", 3),
      make_solid(pyramid, "pyramids", 1.0 / 3, {{0, 1}, {0, 2}, {1, 3}, {2, 3}, {0, 4}, {1, 4}, {2, 4}, {3, 4},
                                                {0, 1, 2, 3}, {0, 1, 4}, {0, 2, 4}, {1, 3, 4}, {2, 3, 4}}),
      make_solid(prism, "prisms", 1.0 / 2, {{0, 1}, {0, 2}, {1, 2}, {3, 4}, {3, 5}, {4, 5}, {0, 3}, {1, 4}, {2, 5},
                                            {0, 1, 2}, {3, 4, 5}, {0, 1, 3, 4}, {0, 2, 3, 5}, {1, 2, 4, 5}}),
      make_cube(hexahedron, "hexahedra", 3)};
  // clang-format on
  return all.at(static_cast<int>(kind) - 1);
}

const CellType& CellType::cube(int dimension) {
  return of(std::array{line, quadrilateral, hexahedron}.at(dimension - 1));
}

const CellType& CellType::simplex(int dimension) {
  return of(std::array{line, triangle, tetrahedron}.at(dimension - 1));
}

bool CellType::in_closure(int part, int entity) const {
  return std::ranges::includes(entities[entity].corners, entities[part].corners);
}

bool CellType::has_as_side(CellKind face) const {
  return (kind == prism && face == quadrilateral) || (kind == pyramid && face == triangle);
}

std::vector<LatticePoint> CellType::lattice(int degree) const {
  std::vector<LatticePoint> nodes;
  const int side = degree + 1;
  for (int n = 0; n < power(side, dimension); ++n) {
    const int x = n % side, y = n / side % side, z = n / (side * side);
    const int reach = kind == prism ? x + y : kind == pyramid ? std::max(x, y) + z : x + y + z;
    if (is_product || reach <= degree) nodes.push_back({x, y, z});
  }
  return nodes;
}

Size CellType::node_count(int degree) const {
  const Size side = degree + 1, in_triangle = side * (side + 1) / 2;
  const std::array<Size, cell_kinds> counts{1,
                                            side,
                                            in_triangle,
                                            side * side,
                                            in_triangle * (side + 2) / 3,
                                            in_triangle * (2 * side + 1) / 3,
                                            in_triangle * side,
                                            side * side * side};
  return counts.at(static_cast<int>(kind));
}

Size CellType::corner_node(int corner, int degree) const {
  const auto [x, y, z] = corners[corner];
  const Size side = degree + 1;
  if (z == 1 && (kind == tetrahedron || kind == pyramid)) return node_count(degree) - 1;
  if (is_product || kind == pyramid) return degree * (x + side * (y + side * z));
  const Size in_layer = side * (side + 1) / 2;
  return Size{degree} * x + (in_layer - 1) * y + in_layer * degree * z;
}

std::array<double, 3> CellType::centre() const {
  std::array<double, 3> mean{};
  if (is_product) return mean;
  for (const LatticePoint& corner : corners) {
    for (int d = 0; d < dimension; ++d) mean[d] += 1.0 * corner[d] / corner_count();
  }
  return mean;
}

std::array<double, 3> CellType::clamped(std::array<double, 3> at) const {
  if (is_product) {
    for (double& x : at) x = std::clamp(x, -1.0, 1.0);
  } else if (kind == pyramid) {
    at[2] = std::clamp(at[2], 0.0, 1.0);
    for (const int d : {0, 1}) at[d] = std::clamp(at[d], 0.0, 1 - at[2]);
  } else if (kind == prism) {
    clamp_to_simplex(at, 2);
    at[2] = std::clamp(at[2], 0.0, 1.0);
  } else {
    clamp_to_simplex(at, dimension);
  }
  return at;
}

}  // namespace kiln::internal
