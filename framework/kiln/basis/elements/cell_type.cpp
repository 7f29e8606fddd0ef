#include "kiln/basis/elements/cell_type.hpp"

#include <algorithm>

namespace kiln::internal {
namespace {

CellType make_cube(int dimension, const char* plural) {
  CellType cube{.plural = plural,
                .dimension = dimension,
                .is_product = true,
                .volume = static_cast<double>(power(2, dimension)),
                .inside = static_cast<int>(power(3, dimension) / 2)};
  cube.corners = cube.lattice(1);
  for (const LatticePoint& middle : cube.lattice(2)) {
    CellType::Entity entity{static_cast<int>(std::ranges::count(middle, 1))};
    const auto is_on = [](int at, int corner_at) { return at == 1 || at == 2 * corner_at; };
    for (int c = 0; c < cube.corner_count(); ++c) {
      if (std::ranges::equal(middle, cube.corners[c], is_on)) entity.corners.push_back(c);
    }
    cube.entities.push_back(entity);
  }
  for (int f = 0; f < 2 * dimension; ++f) {
    cube.faces.push_back(cube.inside + (f % 2 * 2 - 1) * static_cast<int>(power(3, f / 2)));
  }
  return cube;
}

// An entity's number, plus one, has a bit for each of its corners.
CellType make_simplex(int dimension, const char* plural) {
  CellType simplex{.plural = plural,
                   .dimension = dimension,
                   .is_product = false,
                   .volume = dimension == 2 ? 1.0 / 2 : 1.0 / 6,
                   .inside = (2 << dimension) - 2};
  simplex.corners = simplex.lattice(1);
  for (int number = 0; number <= simplex.inside; ++number) {
    CellType::Entity entity{};
    for (int c = 0; c <= dimension; ++c) {
      if (((number + 1) >> c & 1) != 0) entity.corners.push_back(c);
    }
    entity.dimension = static_cast<int>(entity.corners.size()) - 1;
    simplex.entities.push_back(entity);
  }
  for (int c = 0; c <= dimension; ++c) simplex.faces.push_back(simplex.inside - (1 << c));
  return simplex;
}

}  // namespace

double CellType::Entity::inner_nodes(double degree) const {
  double count = 1;
  for (int k = 1; k <= dimension; ++k) count = is_simplex() ? count * (degree - k) / k : count * (degree - 1);
  return count;
}

const CellType& CellType::cube(int dimension) {
  static const std::array all{make_cube(1, "lines"), make_cube(2, "quadrilaterals"), make_cube(3, "hexahedra")};
  return all.at(dimension - 1);
}

const CellType& CellType::simplex(int dimension) {
  static const std::array all{make_simplex(2, "triangles"), make_simplex(3, "tetrahedra")};
  return dimension == 1 ? cube(1) : all.at(dimension - 2);
}

std::vector<int> CellType::entities_of_dimension(int entity_dimension) const {
  std::vector<int> found;
  for (int entity = 0; entity < entity_count(); ++entity) {
    if (entities[entity].dimension == entity_dimension) found.push_back(entity);
  }
  return found;
}

bool CellType::in_closure(int part, int entity) const {
  return std::ranges::includes(entities[entity].corners, entities[part].corners);
}

std::vector<LatticePoint> CellType::lattice(int degree) const {
  std::vector<LatticePoint> nodes;
  const int side = degree + 1;
  for (int n = 0; n < power(side, dimension); ++n) {
    const LatticePoint at{n % side, n / side % side, n / (side * side)};
    if (is_product || at[0] + at[1] + at[2] <= degree) nodes.push_back(at);
  }
  return nodes;
}

Size CellType::node_count(int degree) const {
  Size count = 1;
  for (int k = 1; k <= dimension; ++k) count = is_product ? count * (degree + 1) : count * (degree + k) / k;
  return count;
}

Size CellType::corner_node(int corner, int degree) const {
  // A simplex's corner is the last node of its line, plane or solid.
  if (!is_product) return corner == 0 ? 0 : simplex(corner).node_count(degree) - 1;
  const auto [x, y, z] = corners[corner];
  return Size{degree} * (x + (degree + 1) * (y + (degree + 1) * z));
}

std::array<double, 3> CellType::centre() const {
  std::array<double, 3> point{};
  if (!is_product) std::fill_n(point.begin(), dimension, 1.0 / (dimension + 1));
  return point;
}

std::array<double, 3> CellType::clamped(std::array<double, 3> point) const {
  if (is_product) {
    for (double& x : point) x = std::clamp(x, -1.0, 1.0);
    return point;
  }
  // Negative barycentric coordinates become zero, and the rest are scaled to make up for it.
  double total = std::max(1 - point[0] - point[1] - point[2], 0.0);
  for (double& x : point) total += x = std::max(x, 0.0);
  for (double& x : point) x /= total;
  return point;
}

}  // namespace kiln::internal
