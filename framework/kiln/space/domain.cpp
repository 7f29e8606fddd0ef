#include "kiln/space/domain.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace kiln::internal {
namespace {

using DomainKey = std::tuple<const MeshData*, std::string, std::string, CellKind, CellKind>;

struct KnownDomains {
  explicit KnownDomains(const Runtime&) {}
  std::map<DomainKey, std::weak_ptr<Domain>> domains;
};

std::vector<ElementPart> parts_of(const Mesh& mesh, const std::string& region, const std::string& boundary) {
  std::vector<ElementPart> parts = (boundary.empty() ? mesh.region(region) : mesh.boundary(boundary)).parts;
  if (!boundary.empty() && region != "all") {
    std::vector<bool> is_inside(mesh.elements());
    for (const ElementPart& part : mesh.region(region).parts) is_inside[part.element] = true;
    std::erase_if(parts, [&](const ElementPart& face) { return !is_inside[face.element]; });
  }
  std::ranges::sort(parts, {}, [](const ElementPart& part) { return std::pair(part.element, part.entity); });
  return parts;
}

std::set<CellKind> face_kinds(const CellType& cell) {
  std::set<CellKind> kinds;
  for (const int face : cell.faces) kinds.insert(cell.entities[face].kind);
  return kinds;
}

}  // namespace

std::vector<std::shared_ptr<Domain>> Domain::blocks_of(const Space& space, const std::string& region,
                                                       const std::string& boundary) {
  const Nodes& nodes = *space.shared_nodes();
  const auto block = [&](const CellType& cell, CellKind item_kind) {
    const auto make = [&] { return std::make_shared<Domain>(space, region, boundary, cell, item_kind); };
    if (!nodes.mesh) return make();
    const DomainKey key{&nodes.mesh->data(), region, boundary, cell.kind, item_kind};
    std::weak_ptr<Domain>& known = space.runtime().attached<KnownDomains>().domains[key];
    std::shared_ptr<Domain> domain = known.lock();
    if (!domain) known = domain = make();
    return domain;
  };
  std::vector<std::shared_ptr<Domain>> all, filled;
  for (const CellType* cell : nodes.cells) {
    for (const CellKind kind : boundary.empty() ? std::set{cell->kind} : face_kinds(*cell)) {
      if (all.emplace_back(block(*cell, kind))->global_items() > 0) filled.push_back(all.back());
    }
  }
  return filled.empty() ? std::vector{all.front()} : filled;
}

Domain::Domain(const Space& space, const std::string& region, const std::string& boundary, const CellType& cell,
               CellKind item_kind)
    : runtime_(space.runtime()), mesh_(space.shared_nodes()->mesh), cell_(&cell), item_kind_(item_kind) {
  Index count = space.shared_nodes()->element_count();
  interior_.count = mesh_ ? mesh_->interior_elements() : count;
  if (has_faces() || region != "all" || space.shared_nodes()->cells.is_mixed()) {
    parts_ = parts_of(space.mesh(), region, boundary);
    std::erase_if(parts_, [&](const ElementPart& part) {
      return mesh_->data().kind(part.element) != cell.kind || cell.entities[part.entity].kind != item_kind;
    });
    count = static_cast<Index>(parts_.size());
    interior_.count = static_cast<Index>(std::ranges::lower_bound(parts_, interior_.count, {}, &ElementPart::element) -
                                         parts_.begin());
  }
  halo_ = {static_cast<Index>(divide_up(interior_.count, batch) * batch), count - interior_.count};
  global_items_ = runtime_.communicator().sum(Size{count});
}

bool Domain::suits(const Space& space) const {
  const Nodes& nodes = *space.shared_nodes();
  if (mesh_) return nodes.mesh && &nodes.mesh->data() == &mesh_->data();
  return !nodes.mesh && &nodes.cells.largest() == cell_ && nodes.element_count() == items();
}

bool Domain::same_items(const Domain& other) const {
  return mesh_ ? this == &other : !other.mesh_ && cell_ == other.cell_ && items() == other.items();
}

ElementPart Domain::part(Index item) const {
  const Index number = item < halo_.first ? std::min(item, interior_.count - 1)
                                          : interior_.count + std::min(item - halo_.first, halo_.count - 1);
  return parts_.empty() ? ElementPart{number, cell_->inside} : parts_[number];
}

std::vector<std::vector<int>> Domain::node_orders(const Element& element) const {
  std::vector<std::vector<int>> orders(cell_->entity_count());
  for (const int entity : has_faces() ? cell_->faces : std::vector{cell_->inside})
    orders[entity] = element.turned_to(entity);
  return orders;
}

}  // namespace kiln::internal
