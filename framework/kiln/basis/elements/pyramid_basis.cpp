#include "kiln/basis/elements/pyramid_basis.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/basis/elements/nodal_basis.hpp"
#include "kiln/basis/elements/simplex_basis.hpp"

namespace kiln::internal {
namespace {

using Extended = NodalBasis::Extended;

const CellType& pyramid() { return CellType::of(CellKind::pyramid); }

// Bernstein's polynomial k of a degree, which is 0 if there is none.
Extended bernstein(int degree, int k, Extended x) {
  if (k < 0 || k > degree) return 0;
  Extended value = std::pow(1 - x, degree - k);
  for (int i = 1; i <= k; ++i) value *= x * (degree - k + i) / i;
  return value;
}

Extended bernstein_slope(int degree, int k, Extended x) {
  return degree * (bernstein(degree - 1, k - 1, x) - bernstein(degree - 1, k, x));
}

// Products of Bernstein polynomials span the space, and are well conditioned: [part][function].
NodalBasis::Matrix products_at(int degree, std::span<const double> point) {
  constexpr Extended at_apex = 1e-14;
  const Extended z = point[2], width = 1 - z;
  const Extended a = width > at_apex ? point[0] / width : 0.5, b = width > at_apex ? point[1] / width : 0.5;
  NodalBasis::Matrix result(4, pyramid().node_count(degree));
  Size n = 0;
  for (const auto [i, j, k] : pyramid().lattice(degree)) {
    const int across = degree - k;
    const Extended in_a = bernstein(across, i, a), in_b = bernstein(across, j, b);
    const Extended over_width = across == 0 ? 0 : bernstein(degree - 1, k, z) * degree / across;
    const Extended along_x = bernstein_slope(across, i, a) * in_b * over_width;
    const Extended along_y = in_a * bernstein_slope(across, j, b) * over_width;
    result.col(n++) << in_a * in_b * bernstein(degree, k, z), along_x, along_y,
        a * along_x + b * along_y + in_a * in_b * bernstein_slope(degree, k, z);
  }
  return result;
}

}  // namespace

std::vector<double> pyramid_nodes(int degree) {
  const std::vector<LatticePoint> triangle = CellType::simplex(2).lattice(degree);
  const std::vector<double> in_triangle = simplex_nodes(2, degree);
  const auto lobatto = [](int of_degree, int k) { return (Quadrature::lobatto(of_degree + 1).points[k] + 1) / 2; };
  std::vector<double> nodes;
  for (const auto [i, j, k] : pyramid().lattice(degree)) {
    const int across = degree - k;
    const bool on_x_side = i == 0 || i == across, on_y_side = j == 0 || j == across;
    if (k == 0 || !(on_x_side || on_y_side)) {
      const double z = lobatto(degree, k);
      nodes.insert(nodes.end(), {(1 - z) * lobatto(across, i), (1 - z) * lobatto(across, j), z});
      continue;
    }
    const Size node = std::ranges::find(triangle, LatticePoint{on_y_side ? i : j, k, 0}) - triangle.begin();
    const double along = in_triangle[2 * node], z = in_triangle[2 * node + 1];
    const double other = (on_y_side ? j : i) == 0 ? 0 : 1 - z;
    nodes.insert(nodes.end(), {on_y_side ? along : other, on_y_side ? other : along, z});
  }
  return nodes;
}

CellTable pyramid_table(int degree, std::span<const double> points) {
  return NodalBasis::of(pyramid(), degree, products_at).at(points);
}

}  // namespace kiln::internal
