#include "kiln/mesh/topology/lattice.hpp"

#include <utility>

namespace kiln::internal {
namespace {

// The inverse of Alignment's constructor: bits 0 and 1 of an orientation reverse the axes, and bit 2 exchanges them.
Lattice::Frame oriented_frame(int entity, int orientation, int degree) {
  Lattice::Frame frame;
  int axes = 0, stride = 1;
  for (const int digit : digits(entity, 3)) {
    if (digit == 1) frame.steps[axes++] = stride;
    if (digit == 2) frame.origin += degree * stride;
    stride *= degree + 1;
  }
  if ((orientation & 4) != 0) std::swap(frame.steps[0], frame.steps[1]);
  for (const int axis : {0, 1}) {
    if ((orientation >> axis & 1) == 0) continue;
    frame.origin += degree * frame.steps[axis];
    frame.steps[axis] *= -1;
  }
  return frame;
}

}  // namespace

std::vector<int> axes_of(int entity) {
  std::vector<int> axes;
  for (int d = 0; d < 3; ++d) {
    if (digits(entity, 3)[d] == 1) axes.push_back(d);
  }
  return axes;
}

std::vector<int> entities_of_dimension(int entity_dimension, int element_dimension) {
  std::vector<int> entities;
  for (int entity = 0; entity < entity_count(element_dimension); ++entity) {
    if (std::ssize(axes_of(entity)) == entity_dimension) entities.push_back(entity);
  }
  return entities;
}

bool in_closure(int part, int entity) {
  const auto of_part = digits(part, 3), of_entity = digits(entity, 3);
  for (int d = 0; d < 3; ++d) {
    if (of_entity[d] != 1 && of_entity[d] != of_part[d]) return false;
  }
  return true;
}

Lattice::Lattice(int dimension, int degree) : nodes_(power(degree + 1, dimension)) {
  for (int n = 0; n < size(); ++n) {
    const auto at = digits(n, degree + 1);
    for (int d = 0, axes = 0; d < dimension; ++d) {
      const bool is_along = at[d] > 0 && at[d] < degree;
      if (is_along) nodes_[n].along[axes++] = at[d];
      nodes_[n].entity += entity_count(d) * (is_along ? 1 : 2 * at[d] / degree);
    }
  }
  for (int code = 0; code < Alignment::count; ++code) {
    frames_[code] = oriented_frame(code / Alignment::orientations, code % Alignment::orientations, degree);
  }
}

std::vector<int> Lattice::closure(int entity) const {
  std::vector<int> nodes;
  for (int n = 0; n < size(); ++n) {
    if (in_closure(nodes_[n].entity, entity)) nodes.push_back(n);
  }
  return nodes;
}

}  // namespace kiln::internal
