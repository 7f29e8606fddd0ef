#include "kiln/mesh/topology/lattice.hpp"

#include <numeric>

namespace kiln::internal {

int orientation_count(const CellType& cell, int entity) {
  // By its number of corners.
  constexpr std::array counts{1, 2, 6, 8};
  return entity == cell.inside ? 1 : counts.at(cell.entities[entity].corners.size() - 1);
}

int Alignment::corner_in_owner(const CellType& cell, int k) const {
  const std::vector<int>& corners = cell.entities[entity()].corners;
  const int orientation = code_ % orientations;
  if (corners.size() == 3) return corners[triangle_orders.at(orientation)[k]];
  const int reversed = k ^ (orientation & 3);
  return corners[(orientation & 4) == 0 ? reversed : reversed % 2 * 2 + reversed / 2];
}

Lattice::Lattice(const CellType& cell, int degree)
    : cell_(&cell), nodes_(cell.node_count(degree)), numbers_(power(degree + 1, cell.dimension), -1) {
  const auto in_cube = [side = degree + 1](const LatticePoint& at) { return at[0] + side * (at[1] + side * at[2]); };
  int next = 0;
  for (const LatticePoint& node : cell.lattice(degree)) numbers_[in_cube(node)] = next++;

  for (int number = 0; number < cell.entity_count(); ++number) {
    const CellType::Entity& entity = cell.entities[number];
    for (int orientation = 0; orientation < orientation_count(cell, number); ++orientation) {
      const Alignment alignment(number, orientation);
      const auto corner = [&](int k) { return in_cube(cell.corners[alignment.corner_in_owner(cell, k)]); };
      Frame& frame = frames_[alignment.code()];
      frame.origin = degree * corner(0);
      for (int axis = 0; axis < entity.dimension; ++axis)
        frame.steps[axis] = corner(entity.end_of_axis(axis)) - corner(0);
    }
    const auto& [origin, steps] = frames_[Alignment(number).code()];
    for (int inner = 0; inner < power(degree - 1, entity.dimension); ++inner) {
      std::array<int, 3> along{};
      for (int axis = 0; axis < entity.dimension; ++axis) along[axis] = 1 + digits(inner, degree - 1)[axis];
      if (entity.is_simplex() && along[0] + along[1] + along[2] >= degree) continue;
      nodes_[numbers_[std::inner_product(along.begin(), along.end(), steps.begin(), origin)]] = {number, along};
    }
  }
}

std::vector<int> Lattice::closure(int entity) const {
  std::vector<int> nodes;
  for (int n = 0; n < size(); ++n) {
    if (cell_->in_closure(nodes_[n].entity, entity)) nodes.push_back(n);
  }
  return nodes;
}

}  // namespace kiln::internal
