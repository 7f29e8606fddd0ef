#include "kiln/driver/reporting/element_shape.hpp"

#include <cmath>
#include <numeric>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

using Direction = ElementShape::Direction;

Direction cross(const Direction& a, const Direction& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

}  // namespace

ElementShape::ElementShape(const Space& space)
    : mesh_(space.mesh()),
      geometry_(mesh_.data().geometry_to_nodes(space.degree())),
      slopes_(mesh_.data().cells, [&](const CellType& cell) { return slopes_of({cell, space.degree()}); }) {}

ElementShape::Slopes ElementShape::slopes_of(const Element& element) {
  if (element.cell().is_product) return {.on_line = element.line().at(element.line().nodes())};
  return {.on_cell = element.at(element.fold_samples())};
}

std::vector<double>& ElementShape::load(Index element) {
  cell_ = &mesh_.data().cell(element);
  const Resampling& to_nodes = geometry_[cell_->kind];
  places_.resize(to_nodes.points() * mesh_.dimension());
  to_nodes.apply(mesh_.dimension(), mesh_.nodes(element).data(), places_.data(), work_);
  return places_;
}

int ElementShape::samples() const {
  return cell_->is_product ? static_cast<int>(geometry_[cell_->kind].points()) : slopes_[cell_->kind].on_cell.points;
}

// Beyond the mesh's dimension it is a unit vector, so that one formula serves all dimensions.
Direction ElementShape::tangent(int node, int axis) const {
  const Size dimension = mesh_.dimension();
  Direction sum{};
  if (axis >= dimension) {
    sum[axis] = 1;
    return sum;
  }
  const auto add = [&](double slope, Size other) {
    for (Size d = 0; d < dimension; ++d) sum[d] += slope * places_[other * dimension + d];
  };
  const auto& [on_line, on_cell] = slopes_[cell_->kind];
  if (cell_->is_product) {
    const Size count = on_line.points, stride = power(count, axis), along = node / stride % count;
    for (Size k = 0; k < count; ++k) add(on_line.derivatives[along * count + k], node + (k - along) * stride);
  } else {
    for (Size other = 0; other < on_cell.functions; ++other) add(on_cell.at(node, 1 + axis, other), other);
  }
  return sum;
}

double ElementShape::volume_ratio(int node) const {
  const Direction normal = cross(tangent(node, 0), tangent(node, 1)), third = tangent(node, 2);
  return std::inner_product(normal.begin(), normal.end(), third.begin(), 0.0);
}

double ElementShape::area_ratio(int node, int face) const {
  const CellType::Entity& entity = cell_->entities[face];
  const auto along = [&](int axis) {
    if (axis >= entity.dimension) return tangent(node, 2);
    const LatticePoint &from = cell_->corners[entity.corners[0]],
                       &to = cell_->corners[entity.corners[entity.end_of_axis(axis)]];
    Direction sum{};
    for (int d = 0; d < cell_->dimension; ++d) {
      if (from[d] == to[d]) continue;
      const Direction step = tangent(node, d);
      for (int c = 0; c < 3; ++c) sum[c] += (to[d] - from[d]) * step[c];
    }
    return sum;
  };
  const Direction normal = cross(along(0), along(1));
  return std::hypot(normal[0], normal[1], normal[2]);
}

}  // namespace kiln::internal
