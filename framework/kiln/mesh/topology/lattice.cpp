#include "kiln/mesh/topology/lattice.hpp"

namespace kiln::internal {

int orientation_count(const CellType& cell, int entity) {
  // By its number of corners.
  constexpr std::array counts{1, 2, 6, 8};
  return entity == cell.inside ? 1 : counts.at(cell.entities[entity].corners.size() - 1);
}

int Alignment::corner_in_owner(int k) const {
  const std::vector<int>& corners = CellType::of(owner_).entities[entity()].corners;
  const int orientation = code_ % orientations;
  if (corners.size() == 3) return corners[triangle_orders.at(orientation)[k]];
  const int reversed = k ^ (orientation & 3);
  return corners[(orientation & 4) == 0 ? reversed : reversed % 2 * 2 + reversed / 2];
}

Lattice::Lattice(const CellType& cell, int degree) : cell_(&cell), numbers_(power(degree + 1, cell.dimension), -1) {
  const auto in_cube = [side = degree + 1](const LatticePoint& at) { return at[0] + side * (at[1] + side * at[2]); };
  for (const LatticePoint& node : cell.lattice(degree)) {
    numbers_[in_cube(node)] = size();
    nodes_.push_back({cell.inside, node});
  }

  for (int number = 0; number < cell.entity_count(); ++number) {
    const CellType::Entity& entity = cell.entities[number];
    for (int orientation = 0; orientation < orientation_count(cell, number); ++orientation) {
      const Alignment alignment(cell.kind, number, orientation);
      const auto corner = [&](int k) { return in_cube(cell.corners[alignment.corner_in_owner(k)]); };
      Frame& frame = frames_[alignment.code()];
      frame.origin = degree * corner(0);
      for (int axis = 0; axis < entity.dimension; ++axis)
        frame.steps[axis] = corner(entity.end_of_axis(axis)) - corner(0);
    }
    if (number == cell.inside) continue;
    for (int inner = 0; inner < power(degree - 1, entity.dimension); ++inner) {
      std::array<int, 3> along{};
      for (int axis = 0; axis < entity.dimension; ++axis) along[axis] = 1 + digits(inner, degree - 1)[axis];
      if (entity.kind == CellKind::triangle && along[0] + along[1] >= degree) continue;
      nodes_[node_at(along, Alignment(cell.kind, number))] = {number, along};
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

PerCell<std::vector<std::vector<int>>> closures_of(const CellTypes& cells, int degree) {
  return {cells, [&](const CellType& cell) {
            const Lattice lattice(cell, degree);
            std::vector<std::vector<int>> closures(cell.entity_count());
            for (int entity = 0; entity < cell.entity_count(); ++entity) closures[entity] = lattice.closure(entity);
            return closures;
          }};
}

}  // namespace kiln::internal
