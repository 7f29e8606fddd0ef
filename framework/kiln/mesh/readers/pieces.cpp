#include "kiln/mesh/readers/pieces.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/basis/elements/element.hpp"
#include "kiln/mesh/topology/lattice.hpp"

namespace kiln::internal {
namespace {

// Monomials are badly conditioned, and the extra digits make up for it.
using Extended = long double;
using ExtendedPoint = std::array<Extended, 3>;
using Matrix = Eigen::Matrix<Extended, Eigen::Dynamic, Eigen::Dynamic>;

// The exponents of the monomials that span the element's shape functions.
std::vector<LatticePoint> exponents_of(const ElementType& type) {
  const ReferenceCell& shape = *type.shape;
  std::vector<LatticePoint> all;
  if (shape.kind == CellKind::pyramid) {
    all = shape.cell_type().lattice(type.order);
    if (!type.is_complete) std::erase(all, LatticePoint{2, 2, 0});
    return all;
  }
  for (int n = 0; n < power(type.order + 1, shape.dimension); ++n) {
    const LatticePoint exponents = digits(n, type.order + 1);
    const auto rest = exponents.begin() + shape.simplex_directions;
    const int in_simplex = std::accumulate(exponents.begin(), rest, 0);
    const auto curved_factors =
        (in_simplex > 1 ? 1 : 0) + std::count_if(rest, exponents.end(), [](int e) { return e > 1; });
    if (in_simplex <= type.order && (type.is_complete || curved_factors <= 1)) all.push_back(exponents);
  }
  return all;
}

// [monomial][point]. A pyramid's are rational: see pyramid_basis.hpp.
Matrix monomials_at(const ElementType& type, const std::vector<ExtendedPoint>& points) {
  const std::vector<LatticePoint> exponents = exponents_of(type);
  Matrix values = Matrix::Ones(std::ssize(exponents), std::ssize(points));
  for (Size p = 0; p < values.cols(); ++p) {
    const auto [x, y, z] = points[p];
    const Extended width = type.shape->kind == CellKind::pyramid ? 1 - z : 1;
    const ExtendedPoint at = width > 0 ? ExtendedPoint{x / width, y / width, z} : points[p];
    for (Size m = 0; m < values.rows(); ++m) {
      values(m, p) = std::pow(width, std::max(exponents[m][0], exponents[m][1]));
      for (int d = 0; d < 3; ++d) {
        for (int factor = 0; factor < exponents[m][d]; ++factor) values(m, p) *= 2 * at[d] - 1;
      }
    }
  }
  return values;
}

// The corners of the smallest edge, face or cell that has all of the given ones.
std::vector<int> smallest_around(const ReferenceCell& shape, const std::vector<int>& corners) {
  if (corners.size() <= 2) return corners;
  for (const auto& face : shape.faces) {
    if (std::ranges::all_of(corners, [&](int c) { return std::ranges::count(face, c) > 0; })) return face;
  }
  std::vector<int> all(shape.corners.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// The corners that edges join to this one, in right-handed order.
std::vector<int> neighbours_of(const ReferenceCell& shape, int corner) {
  std::vector<int> others;
  Eigen::Matrix3d directions = Eigen::Matrix3d::Identity();
  for (const auto& edge : shape.edges) {
    if (edge[0] != corner && edge[1] != corner) continue;
    const int other = edge[0] + edge[1] - corner;
    for (int d = 0; d < 3; ++d) directions(std::ssize(others), d) = shape.corners[other][d] - shape.corners[corner][d];
    others.push_back(other);
  }
  if (directions.determinant() < 0) std::ranges::reverse(others);
  return others;
}

SubElement piece_at(const ReferenceCell& shape, int corner) {
  const std::vector<int> others = neighbours_of(shape, corner);
  SubElement piece;
  for (int c = 0; c < 1 << shape.dimension; ++c) {
    std::vector<int> spanning{corner};
    for (int d = 0; d < shape.dimension; ++d) {
      if ((c >> d & 1) != 0) spanning.push_back(others[d]);
    }
    piece.corners.push_back(smallest_around(shape, spanning));
  }
  return piece;
}

SubElement whole_piece(const ReferenceCell& shape) {
  SubElement piece;
  for (const LatticePoint& corner : shape.dimension > 0 ? shape.cell_type().corners : shape.corners) {
    piece.corners.push_back({static_cast<int>(std::ranges::find(shape.corners, corner) - shape.corners.begin())});
  }
  return piece;
}

// Of a cell that is no product, whose reference coordinates here are Kiln's.
std::vector<ExtendedPoint> whole_cell_nodes(const CellType& cell, int degree) {
  const std::vector<double> places = Element(cell, degree).nodes();
  std::vector<ExtendedPoint> nodes(cell.node_count(degree));
  for (std::size_t k = 0; k < places.size(); ++k) nodes[k / cell.dimension][k % cell.dimension] = places[k];
  return nodes;
}

// Where the piece's nodes lie on the reference element.
std::vector<ExtendedPoint> reference_nodes(const ReferenceCell& shape, const SubElement& piece, int degree) {
  const std::vector<double> points = Quadrature::lobatto(degree + 1).points;
  std::vector<ExtendedPoint> nodes(power(degree + 1, shape.dimension));
  for (int n = 0; n < std::ssize(nodes); ++n) {
    for (int c = 0; c < std::ssize(piece.corners); ++c) {
      Extended weight = Extended{1} / piece.corners[c].size();
      for (int d = 0; d < shape.dimension; ++d) {
        weight *= (1 + Extended{points[digits(n, degree + 1)[d]]} * (2 * digits(c, 2)[d] - 1)) / 2;
      }
      for (const int corner : piece.corners[c]) {
        for (int d = 0; d < 3; ++d) nodes[n][d] += weight * shape.corners[corner][d];
      }
    }
  }
  return nodes;
}

}  // namespace

std::vector<SubElement> pieces_of(const ElementType& type, bool split, int degree) {
  const ReferenceCell& shape = *type.shape;
  std::vector<SubElement> pieces;
  if (!split) pieces.push_back(whole_piece(shape));
  for (int corner = 0; split && corner < std::ssize(shape.corners); ++corner) pieces.push_back(piece_at(shape, corner));

  const Extended order = type.order;
  std::vector<ExtendedPoint> own_nodes(type.nodes.size());
  std::ranges::transform(type.nodes, own_nodes.begin(), [&](const LatticePoint& at) {
    return ExtendedPoint{at[0] / order, at[1] / order, at[2] / order};
  });
  const Eigen::PartialPivLU<Matrix> factors(monomials_at(type, own_nodes));
  constexpr double negligible_weight = 1e-12;
  for (SubElement& piece : pieces) {
    const auto places = split || shape.simplex_directions < 2 ? reference_nodes(shape, piece, degree)
                                                              : whole_cell_nodes(shape.cell_type(), degree);
    const Matrix weights = factors.solve(monomials_at(type, places));
    piece.nodes.resize(weights.cols());
    for (Size n = 0; n < weights.cols(); ++n) {
      for (int own = 0; own < weights.rows(); ++own) {
        const auto weight = static_cast<double>(weights(own, n));
        if (std::abs(weight) > negligible_weight) piece.nodes[n].push_back({own, weight});
      }
      if (piece.nodes[n].size() == 1) piece.nodes[n][0].weight = 1;
    }
  }
  return pieces;
}

}  // namespace kiln::internal
