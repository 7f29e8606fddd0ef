// Functions and solutions at single points.
#pragma once

#include <span>
#include <vector>

#include "kiln/operator/qfunction.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

/// The vector of a function's values at the nodes. The QFunction reads at.x and at.t, and returns a number or a Vec.
/// Collective.
Vector interpolate(const Space& space, const QFunction& function, double time = 0);

struct PointValues {
  std::vector<double> values;     ///< [point][component]
  std::vector<double> gradients;  ///< [point][component][direction], in physical space.
};

/// The elements' own polynomials at any points of the mesh: [point][dimension]. All ranks give the same points and get
/// the same result. Collective.
PointValues evaluate(const Space& space, const Vector& u, std::span<const double> points);

/// The transpose of that: the derivative by u of the values and gradients times these weights, either of which may be
/// empty. Collective.
Vector evaluate_transposed(const Space& space, const PointValues& weights, std::span<const double> points);

}  // namespace kiln
