#include "kiln/basis/elements/simplex_basis.hpp"

#include <Eigen/LU>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

namespace kiln::internal {
namespace {

// Extended precision leaves the tables right to the last bit of a double, or nearly.
using Extended = long double;
using Matrix = Eigen::Matrix<Extended, Eigen::Dynamic, Eigen::Dynamic>;

// A node's barycentric coordinates, in whole steps.
std::vector<int> steps_of(const LatticePoint& node, int dimension, int degree) {
  std::vector<int> steps{degree - node[0] - node[1] - node[2]};
  steps.insert(steps.end(), node.begin(), node.begin() + dimension);
  return steps;
}

// A weighted mean of the nodes that it projects to on each face.
std::vector<Extended> barycentric_place(const std::vector<int>& steps) {
  const int degree = std::reduce(steps.begin(), steps.end());
  if (steps.size() == 1) return {1};
  const std::vector<double> line = Quadrature::lobatto(degree + 1).points;
  std::vector<Extended> place(steps.size());
  Extended total = 0;
  for (int opposite = 0; opposite < std::ssize(steps); ++opposite) {
    if (steps[opposite] == degree) continue;
    std::vector<int> others = steps;
    others.erase(others.begin() + opposite);
    const std::vector<Extended> on_face = barycentric_place(others);
    const Extended weight = 1 + Extended{line[degree - steps[opposite]]};
    for (int k = 0; k < std::ssize(others); ++k) place[k + (k >= opposite ? 1 : 0)] += weight * on_face[k];
    total += weight;
  }
  for (Extended& coordinate : place) coordinate /= total;
  return place;
}

// The Lagrange polynomials of evenly spaced nodes, which have a closed form: [part][function].
Matrix even_basis_at(const std::vector<LatticePoint>& nodes, int degree, std::span<const double> point) {
  const int dimension = static_cast<int>(point.size());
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

struct SimplexBasis {
  SimplexBasis(int dimension, int degree) : lattice(CellType::simplex(dimension).lattice(degree)) {
    Matrix vandermonde(std::ssize(lattice), std::ssize(lattice));
    for (Size n = 0; n < std::ssize(lattice); ++n) {
      const std::vector<Extended> place = barycentric_place(steps_of(lattice[n], dimension, degree));
      nodes.insert(nodes.end(), place.begin() + 1, place.end());
      vandermonde.row(n) = even_basis_at(lattice, degree, std::span(nodes).last(dimension)).row(0);
    }
    from_even = vandermonde.inverse();
  }

  static const SimplexBasis& of(int dimension, int degree) {
    static std::map<std::pair<int, int>, SimplexBasis> known;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    return known.try_emplace({dimension, degree}, dimension, degree).first->second;
  }

  std::vector<LatticePoint> lattice;
  std::vector<double> nodes;
  Matrix from_even;  // [even function][function]
};

}  // namespace

std::vector<double> simplex_nodes(int dimension, int degree) { return SimplexBasis::of(dimension, degree).nodes; }

CellTable simplex_table(int dimension, int degree, std::span<const double> points) {
  const SimplexBasis& basis = SimplexBasis::of(dimension, degree);
  CellTable table{static_cast<int>(points.size()) / dimension, static_cast<int>(basis.lattice.size()), 1 + dimension};
  for (Size p = 0; p < table.points; ++p) {
    const Matrix entries =
        even_basis_at(basis.lattice, degree, points.subspan(p * dimension, dimension)).lazyProduct(basis.from_even);
    for (const Extended entry : entries.reshaped<Eigen::RowMajor>()) {
      // The nodes are rounded, which leaves this much where there should be nothing.
      constexpr Extended round_off = 2e-15;
      table.entries.push_back(static_cast<double>(std::abs(entry) < round_off ? 0 : entry));
    }
  }
  return table;
}

}  // namespace kiln::internal
