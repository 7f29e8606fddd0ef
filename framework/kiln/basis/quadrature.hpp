#pragma once

#include <vector>

namespace kiln {

/// Points on [-1, 1] and their weights. Elements use the same rule in each direction.
struct Quadrature {
  enum class Rule { gauss, lobatto, other };
  static constexpr int max_points = 32;

  std::vector<double> points, weights;
  Rule rule = Rule::other;

  /// Exact for polynomials of degree 2 count - 1.
  static Quadrature gauss(int count);
  /// Includes both ends; exact to degree 2 count - 3. Its points are the nodes of Kiln's elements.
  static Quadrature lobatto(int count);

  int size() const { return static_cast<int>(points.size()); }
  bool operator==(const Quadrature&) const = default;
};

}  // namespace kiln
