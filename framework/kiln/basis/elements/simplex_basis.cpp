#include "kiln/basis/elements/simplex_basis.hpp"

#include <numeric>

#include "kiln/basis/elements/nodal_basis.hpp"

namespace kiln::internal {
namespace {

using Extended = NodalBasis::Extended;
using Matrix = NodalBasis::Matrix;

// A node's barycentric coordinates, in whole steps.
std::vector<int> steps_of(const LatticePoint& node, int dimension, int degree) {
  std::vector<int> steps{degree - node[0] - node[1] - node[2]};
  steps.insert(steps.end(), node.begin(), node.begin() + dimension);
  return steps;
}

// A weighted mean of the nodes that it projects to on each face. `lines` has the Gauss-Lobatto points of each degree.
std::vector<Extended> barycentric_place(const std::vector<int>& steps, const std::vector<std::vector<double>>& lines) {
  const int degree = std::reduce(steps.begin(), steps.end());
  if (steps.size() == 1) return {1};
  const std::vector<double>& line = lines[degree];
  std::vector<Extended> place(steps.size());
  Extended total = 0;
  for (int opposite = 0; opposite < std::ssize(steps); ++opposite) {
    if (steps[opposite] == degree) continue;
    std::vector<int> others = steps;
    others.erase(others.begin() + opposite);
    const std::vector<Extended> on_face = barycentric_place(others, lines);
    const Extended weight = 1 + Extended{line[degree - steps[opposite]]};
    for (int k = 0; k < std::ssize(others); ++k) place[k + (k >= opposite ? 1 : 0)] += weight * on_face[k];
    total += weight;
  }
  for (Extended& coordinate : place) coordinate /= total;
  return place;
}

// The Lagrange polynomials of evenly spaced nodes, which have a closed form: [part][function].
Matrix even_basis_at(int degree, std::span<const double> point) {
  const int dimension = static_cast<int>(point.size());
  const std::vector<LatticePoint> nodes = CellType::simplex(dimension).lattice(degree);
  // [corner][k]: the polynomial in that barycentric coordinate that is 1 at k steps, and 0 at fewer.
  Matrix values = Matrix::Ones(dimension + 1, degree + 1), slopes = Matrix::Zero(dimension + 1, degree + 1);
  for (int c = 0; c <= dimension; ++c) {
    const Extended x = c == 0 ? 1 - std::accumulate(point.begin(), point.end(), Extended{0}) : point[c - 1];
    for (int k = 0; k < degree; ++k) {
      values(c, k + 1) = values(c, k) * (degree * x - k) / (k + 1);
      slopes(c, k + 1) = (slopes(c, k) * (degree * x - k) + values(c, k) * degree) / (k + 1);
    }
  }
  Matrix result(1 + dimension, std::ssize(nodes));
  for (Size n = 0; n < result.cols(); ++n) {
    const std::vector<int> steps = steps_of(nodes[n], dimension, degree);
    const auto product = [&](int differentiated) {
      Extended value = 1;
      for (int c = 0; c <= dimension; ++c) value *= (c == differentiated ? slopes : values)(c, steps[c]);
      return value;
    };
    result(0, n) = product(-1);
    for (int d = 1; d <= dimension; ++d) result(d, n) = product(d) - product(0);
  }
  return result;
}

}  // namespace

std::vector<double> simplex_nodes(int dimension, int degree) {
  std::vector<std::vector<double>> lines(degree + 1);
  for (int k = 1; k <= degree; ++k) lines[k] = Quadrature::lobatto(k + 1).points;
  std::vector<double> nodes;
  for (const LatticePoint& node : CellType::simplex(dimension).lattice(degree)) {
    const std::vector<Extended> place = barycentric_place(steps_of(node, dimension, degree), lines);
    nodes.insert(nodes.end(), place.begin() + 1, place.end());
  }
  return nodes;
}

CellTable simplex_table(int dimension, int degree, std::span<const double> points) {
  return NodalBasis::of(CellType::simplex(dimension), degree, even_basis_at).at(points);
}

}  // namespace kiln::internal
