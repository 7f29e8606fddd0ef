#include "kiln/basis/quadrature.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "kiln/basis/elements/simplex_rules.hpp"
#include "kiln/core/error.hpp"

namespace kiln {
namespace {

// Extended precision makes every point and weight the nearest double.
using Wide = long double;

struct Legendre {
  Wide value = 1, slope = 0, curvature = 0;

  Legendre(int degree, Wide x) {
    Wide before = 0;
    for (int n = 1; n <= degree; ++n) {
      curvature = (n + 1) * slope + x * curvature;
      slope = n * value + x * slope;
      before = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * before) / n);
    }
  }
};

// Mirrors the lower half, so that the rule is symmetric to the bit: the kernels' even-odd split relies on it.
template <class Point, class Weight>
Quadrature symmetric_rule(Quadrature::Rule rule, int count, int least, Point point, Weight weight) {
  if (count < least || count > Quadrature::max_points) {
    throw InputError("This quadrature rule takes {} to {} points, not {}.", least, Quadrature::max_points, count);
  }
  Quadrature result{std::vector<double>(count), std::vector<double>(count), rule};
  for (int i = 0; 2 * i < count; ++i) {
    const Wide x = 2 * i + 1 == count ? 0 : point(i);
    result.points[count - 1 - i] = static_cast<double>(-x);
    result.points[i] = static_cast<double>(x);
    result.weights[i] = result.weights[count - 1 - i] = static_cast<double>(weight(x));
  }
  return result;
}

template <class Step>
Wide newton_root(Wide x, Step step) {
  constexpr int iterations = 12;  // Ample: the first guess is close, and each one doubles the digits.
  for (int iteration = 0; iteration < iterations; ++iteration) x -= step(x);
  return x;
}

}  // namespace

Quadrature Quadrature::gauss(int count) {
  const auto point = [&](int i) {
    // The first guess is the asymptotic formula for the roots of Legendre polynomials.
    return newton_root(-std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5)), [&](Wide x) {
      const Legendre at(count, x);
      return at.value / at.slope;
    });
  };
  const auto weight = [&](Wide x) { return 2 / ((1 - x * x) * std::pow(Legendre(count, x).slope, 2)); };
  return symmetric_rule(Rule::gauss, count, 1, point, weight);
}

Quadrature Quadrature::exact_to(int degree) {
  if (degree < 1 || degree >= 2 * max_points) {
    throw InputError("A quadrature rule can be exact to degree 1 to {}, not {}.", 2 * max_points - 1, degree);
  }
  Quadrature rule = gauss(degree / 2 + 1);
  rule.spare_degree = 1 - degree % 2;
  return rule;
}

int Quadrature::points_in_simplex(int dimension) const { return internal::simplex_rule(dimension, degree()).size(); }

Quadrature Quadrature::lobatto(int count) {
  const int degree = count - 1;
  const auto point = [&](int i) -> Wide {
    if (i == 0) return -1;
    return newton_root(-std::cos(std::numbers::pi * i / degree), [&](Wide x) {
      const Legendre at(degree, x);
      return at.slope / at.curvature;
    });
  };
  const auto weight = [&](Wide x) { return 2 / (std::pow(Legendre(degree, x).value, 2) * count * degree); };
  return symmetric_rule(Rule::lobatto, count, 2, point, weight);
}

}  // namespace kiln
