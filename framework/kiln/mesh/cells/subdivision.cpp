#include "kiln/mesh/cells/subdivision.hpp"

#include <Eigen/LU>
#include <algorithm>

namespace kiln::internal {
namespace {

// Exchanging corners 0 and 2 keeps the line round which a tetrahedron is halved.
Subdivision::Child right_handed_simplex(std::vector<LatticePoint> corners) {
  const int dimension = static_cast<int>(corners.size()) - 1;
  Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
  for (int d = 0; d < dimension; ++d) {
    for (int c = 0; c < 3; ++c) edges(d, c) = corners[1 + d][c] - corners[0][c];
  }
  if (edges.determinant() < 0) std::swap(corners[0], corners[2]);
  return {&CellType::simplex(dimension), corners};
}

}  // namespace

Subdivision Subdivision::halves(const CellType& cell) {
  const auto middle = [&](int a, int b) {
    LatticePoint sum{};
    std::ranges::transform(cell.corners[a], cell.corners[b], sum.begin(), std::plus());
    return sum;
  };
  // A smaller cell at each corner fills a cube, and leaves a gap in any other.
  Subdivision result{&cell, 2};
  for (int outer = 0; outer < cell.corner_count(); ++outer) {
    Child& child = result.children.emplace_back(&cell);
    for (int c = 0; c < cell.corner_count(); ++c) child.corners.push_back(middle(outer, c));
  }
  const auto add = [&](const std::vector<LatticePoint>& corners) { result.children.push_back({&cell, corners}); };
  const auto add_simplex = [&](const std::vector<LatticePoint>& corners) {
    result.children.push_back(right_handed_simplex(corners));
  };
  if (cell.kind == CellKind::triangle) add_simplex({middle(0, 1), middle(0, 2), middle(1, 2)});
  if (cell.kind == CellKind::tetrahedron) {
    add_simplex({middle(0, 1), middle(0, 2), middle(0, 3), middle(1, 3)});
    add_simplex({middle(0, 1), middle(0, 2), middle(1, 2), middle(1, 3)});
    add_simplex({middle(0, 2), middle(0, 3), middle(1, 3), middle(2, 3)});
    add_simplex({middle(0, 2), middle(1, 2), middle(1, 3), middle(2, 3)});
  }
  if (cell.kind == CellKind::prism) {
    for (const int z : {0, 1}) add({{1, 1, z}, {0, 1, z}, {1, 0, z}, {1, 1, z + 1}, {0, 1, z + 1}, {1, 0, z + 1}});
  }
  if (cell.kind == CellKind::pyramid) {
    // One hangs upside down in the middle, and a tetrahedron lies on each of its sides.
    add({middle(0, 4), middle(2, 4), middle(1, 4), middle(3, 4), middle(0, 3)});
    for (const auto& [a, b] : {std::pair{0, 1}, {0, 2}, {1, 3}, {2, 3}}) {
      add_simplex({middle(a, b), middle(0, 3), middle(a, 4), middle(b, 4)});
    }
  }
  return result;
}

Subdivision Subdivision::round_diagonal(const CellType& cube) {
  Subdivision result{&cube, 1};
  std::array axes{0, 1, 2};
  do {
    std::vector<LatticePoint> path(cube.dimension + 1);
    for (int d = 0; d < cube.dimension; ++d) {
      path[d + 1] = path[d];
      ++path[d + 1][axes[d]];
    }
    result.children.push_back(right_handed_simplex(path));
  } while (std::next_permutation(axes.begin(), axes.begin() + cube.dimension));
  return result;
}

}  // namespace kiln::internal
