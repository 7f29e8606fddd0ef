#include "kiln/driver/reporting/element_shape.hpp"

#include <cmath>
#include <numeric>

namespace kiln::internal {
namespace {

using Direction = ElementShape::Direction;

Direction cross(const Direction& a, const Direction& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

BasisTable at_nodes_of(const Space& space, int degree) {
  return Basis::lobatto(degree).at(Basis::lobatto(space.degree()).nodes());
}

}  // namespace

ElementShape::ElementShape(const Space& space)
    : mesh_(space.mesh()),
      geometry_(at_nodes_of(space, mesh_.geometry_degree())),
      own_(at_nodes_of(space, space.degree())),
      places_(power(own_.points, mesh_.dimension()) * mesh_.dimension()) {}

std::vector<double>& ElementShape::load(Index element) {
  interpolate(geometry_, mesh_.dimension(), mesh_.dimension(), mesh_.nodes(element).data(), places_.data(), work_);
  return places_;
}

// Beyond the mesh's dimension it is a unit vector, so that one formula serves all dimensions.
Direction ElementShape::tangent(int node, int axis) const {
  const Size dimension = mesh_.dimension(), count = own_.points, stride = power(count, axis);
  Direction sum{};
  if (axis >= dimension) {
    sum[axis] = 1;
    return sum;
  }
  const Size along = node / stride % count;
  for (Size k = 0; k < count; ++k) {
    const Size other = node + (k - along) * stride;
    for (Size d = 0; d < dimension; ++d) sum[d] += own_.derivatives[along * count + k] * places_[other * dimension + d];
  }
  return sum;
}

double ElementShape::volume_ratio(int node) const {
  const Direction normal = cross(tangent(node, 0), tangent(node, 1)), third = tangent(node, 2);
  return std::inner_product(normal.begin(), normal.end(), third.begin(), 0.0);
}

double ElementShape::area_ratio(int node, const std::vector<int>& axes) const {
  const Direction normal = cross(tangent(node, axes.front()), tangent(node, axes.size() == 2 ? axes.back() : 2));
  return std::hypot(normal[0], normal[1], normal[2]);
}

}  // namespace kiln::internal
