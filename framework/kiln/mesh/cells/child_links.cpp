#include "kiln/mesh/cells/child_links.hpp"

#include <algorithm>
#include <set>

namespace kiln::internal {

ChildLinks::ChildLinks(const Subdivision& subdivision)
    : subdivision_(&subdivision), holders_(subdivision.children.size()) {
  const CellType& parent = *subdivision.parent;
  const Lattice lattice(parent, subdivision.degree);
  const std::vector<LatticePoint> nodes = parent.lattice(subdivision.degree);
  for (int child = 0; child < std::ssize(subdivision.children); ++child) {
    const CellType& cell = *subdivision.children[child].cell;
    for (int entity = 0; entity < cell.entity_count(); ++entity) {
      const std::vector<LatticePoint> corners = corners_of(child, Alignment(cell.kind, entity));
      const auto holds_all = [&](int holder) {
        return std::ranges::all_of(corners, [&](const LatticePoint& corner) {
          const auto node = static_cast<int>(std::ranges::find(nodes, corner) - nodes.begin());
          return parent.in_closure(lattice.entity(node), holder);
        });
      };
      int& smallest = holders_[child].emplace_back(parent.inside);
      for (int holder = 0; holder < parent.entity_count(); ++holder) {
        if (parent.in_closure(holder, smallest) && holds_all(holder)) smallest = holder;
      }
      for (int orientation = 0; orientation < orientation_count(cell, entity); ++orientation) {
        const Alignment alignment(cell.kind, entity, orientation);
        lowest_.try_emplace(corners_of(child, alignment), Owner{child, alignment});
      }
    }
  }
}

ChildLinks::Owner ChildLinks::owner(int child, int entity, Alignment alignment, const ChildLinks& owners) {
  auto& of_kind = known_[static_cast<int>(alignment.kind())];
  if (of_kind.empty()) of_kind.resize(holders_.size() * entity_count(3) * Alignment::count);
  std::optional<Owner>& known = of_kind[(child * entity_count(3) + entity) * Alignment::count + alignment.code()];
  if (known) return *known;
  const Alignment own(subdivision_->parent->kind, holder(child, entity));
  const std::vector<LatticePoint> all_steps = CellType::cube(3).lattice(subdivision_->degree);
  const auto leads_to = [&](const LatticePoint& steps) { return node_at(steps, own); };
  std::vector<LatticePoint> corners = corners_of(child, Alignment(subdivision_->children[child].cell->kind, entity));
  for (LatticePoint& corner : corners)
    corner = owners.node_at(*std::ranges::find(all_steps, corner, leads_to), alignment);
  return known.emplace(owners.lowest_.at(corners));
}

std::vector<std::vector<ElementPart>> ChildLinks::pieces() const {
  const CellType& parent = *subdivision_->parent;
  std::vector<std::vector<ElementPart>> pieces(parent.entity_count());
  std::set<std::vector<LatticePoint>> listed;
  for (int child = 0; child < std::ssize(holders_); ++child) {
    const CellType& cell = *subdivision_->children[child].cell;
    for (int entity = 0; entity < cell.entity_count(); ++entity) {
      if (parent.entities[holder(child, entity)].dimension != cell.entities[entity].dimension) continue;
      std::vector<LatticePoint> corners = corners_of(child, Alignment(cell.kind, entity));
      std::ranges::sort(corners);
      if (listed.insert(corners).second) pieces[holder(child, entity)].push_back({child, entity});
    }
  }
  return pieces;
}

std::vector<LatticePoint> ChildLinks::corners_of(int child, Alignment alignment) const {
  const auto& [cell, all] = subdivision_->children[child];
  std::vector<LatticePoint> corners(cell->entities[alignment.entity()].corners.size());
  for (int k = 0; k < std::ssize(corners); ++k) corners[k] = all[alignment.corner_in_owner(k)];
  return corners;
}

LatticePoint ChildLinks::node_at(const LatticePoint& steps, Alignment alignment) const {
  const CellType& parent = *subdivision_->parent;
  const CellType::Entity& entity = parent.entities[alignment.entity()];
  const auto corner = [&](int k) { return parent.corners[alignment.corner_in_owner(k)]; };
  LatticePoint node{};
  for (int c = 0; c < 3; ++c) {
    node[c] = subdivision_->degree * corner(0)[c];
    for (int a = 0; a < entity.dimension; ++a) node[c] += steps[a] * (corner(entity.end_of_axis(a))[c] - corner(0)[c]);
  }
  return node;
}

}  // namespace kiln::internal
