// From a point in space back to an element's reference coordinates.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace kiln::internal {

using Point3 = std::array<double, 3>;

/// The reference coordinates at which an element comes nearest to a point, and how near.
struct Preimage {
  Point3 reference{};
  double distance = std::numeric_limits<double>::infinity();
};

inline double triple_product(const std::array<Point3, 3>& v) {
  double sum = 0;
  for (int c = 0; c < 3; ++c)
    sum += v[0][c] * (v[1][(c + 1) % 3] * v[2][(c + 2) % 3] - v[1][(c + 2) % 3] * v[2][(c + 1) % 3]);
  return sum;
}

/// Round-off in an element's map grows with its size and with its distance from the origin.
inline double map_rounding(double size, double magnitude) { return 1e-11 * size + 1e-15 * magnitude; }

/// Newton's method, with steps by Cramer's rule. offset(reference, columns) returns the image minus the target and sets
/// the Jacobian's columns, padded with the identity. Each step ends at confine(reference).
template <class Offset, class Confine>
Preimage invert_map(Point3 reference, const Offset& offset, const Confine& confine, double close_enough = 0) {
  Preimage best;
  constexpr int max_iterations = 50;
  constexpr double step_tolerance = 1e-14;
  double change = 1;
  for (int iteration = 0; iteration < max_iterations && change > step_tolerance; ++iteration) {
    std::array<Point3, 3> columns;
    const Point3 residual = offset(reference, columns);
    if (const double distance = std::hypot(residual[0], residual[1], residual[2]); distance < best.distance) {
      best = {reference, distance};
    }
    const double determinant = triple_product(columns);
    if (best.distance <= close_enough || !(determinant > 0)) break;
    Point3 next{};
    for (int d = 0; d < 3; ++d) {
      std::array<Point3, 3> replaced = columns;
      replaced[d] = residual;
      next[d] = reference[d] - triple_product(replaced) / determinant;
    }
    next = confine(next);
    change = 0;
    for (int d = 0; d < 3; ++d) change = std::max(change, std::abs(next[d] - reference[d]));
    reference = next;
  }
  return best;
}

}  // namespace kiln::internal
