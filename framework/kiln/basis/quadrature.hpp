#pragma once

#include <vector>

namespace kiln {

/// Points on [-1, 1] and their weights. Quadrilaterals and hexahedra use the same rule in each direction. In place of
/// a Gauss rule, other cells use a symmetric rule of the same degree.
struct Quadrature {
  enum class Rule { gauss, lobatto, other };
  static constexpr int max_points = 32;

  std::vector<double> points, weights;
  Rule rule = Rule::other;
  /// Internal: by how much the degree that was asked for falls short of that of these points.
  int spare_degree = 0;

  /// Exact for polynomials of degree 2 count - 1.
  static Quadrature gauss(int count);
  /// Includes both ends; exact to degree 2 count - 3. Its points are the nodes of Kiln's elements.
  static Quadrature lobatto(int count);
  /// A rule with few points that is exact for polynomials of this degree, on cells of any shape.
  static Quadrature exact_to(int degree);

  /// Internal: the degree to which a Gauss rule is exact on cells of any shape.
  int degree() const { return 2 * size() - 1 - spare_degree; }
  int size() const { return static_cast<int>(points.size()); }
  /// Of a Gauss rule: how many points stand for it in a triangle (2) or a tetrahedron (3).
  int points_in_simplex(int dimension) const;
  bool operator==(const Quadrature&) const = default;
};

}  // namespace kiln
