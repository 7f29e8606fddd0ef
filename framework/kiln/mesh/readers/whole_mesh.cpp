#include "kiln/mesh/readers/whole_mesh.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/core/text.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/mesh/partition/partition.hpp"
#include "kiln/mesh/partition/redistribute.hpp"
#include "kiln/mesh/readers/element_types.hpp"
#include "kiln/mesh/topology/arrange.hpp"
#include "kiln/mesh/topology/connect.hpp"
#include "kiln/mesh/topology/cracks.hpp"

namespace kiln::internal {
namespace {

// For each key of the table, the first element that has such an entity; -1 if none has.
std::vector<ElementPart> find_entities(const WholeMesh& whole, int entity_dimension, const KeyTable& table) {
  std::vector<ElementPart> parts(table.keys().size(), {-1, 0});
  if (parts.empty()) return parts;
  std::vector<bool> is_lowest_corner(std::ranges::max(whole.corners) + 1);
  for (const Key& key : table.keys()) {
    if (key[0] < std::ssize(is_lowest_corner)) is_lowest_corner[key[0]] = true;
  }
  for (Index e = whole.elements() - 1; e >= 0; --e) {
    if (std::ranges::none_of(whole.corners_of(e), [&](GlobalIndex id) -> bool { return is_lowest_corner[id]; }))
      continue;
    const CellType& cell = whole.cell(e);
    for (const int entity : cell.entities_of_dimension(entity_dimension)) {
      const Index number = table.find(canonical_form(entity_corners(cell, whole.corners_of(e), entity)).key);
      if (number != KeyTable::absent) parts[number] = {e, entity};
    }
  }
  return parts;
}

// Turns patches into parts, and drops the groups whose patches touch no element, such as the centre of an arc.
void attach_patches(WholeMesh& whole, const std::string& source, const Log& log) {
  std::vector<bool> has_unmatched(whole.groups.size());
  for (int dimension = 0; dimension < whole.dimension; ++dimension) {
    KeyTable table;
    std::vector<std::pair<Index, int>> members;
    for (const auto& [corners, group] : whole.patches) {
      const auto count = std::ranges::count_if(corners, [](GlobalIndex id) { return id >= 0; });
      if (side_shape(count).dimension != dimension) continue;
      members.emplace_back(table.insert(canonical_form(corners).key).first, group);
    }
    const std::vector<ElementPart> parts = find_entities(whole, dimension, table);
    for (const auto& [number, group] : members) {
      if (parts[number].element < 0) has_unmatched[group] = true;
      if (parts[number].element >= 0) whole.groups[group].parts.push_back(parts[number]);
    }
  }
  for (std::size_t g = 0; g < whole.groups.size(); ++g) {
    const Group& group = whole.groups[g];
    if (!has_unmatched[g] || (group.name.empty() && group.parts.empty())) continue;
    log.warning("{}: {} of group '{}' lies on no element, and is left out.", source,
                group.parts.empty() ? "all" : "part", name_of(group));
  }
  std::vector<Group> kept;
  for (std::size_t g = 0; g < whole.groups.size(); ++g) {
    if (!has_unmatched[g] || !whole.groups[g].parts.empty()) kept.push_back(std::move(whole.groups[g]));
  }
  whole.groups = std::move(kept);
}

// Tells the other ranks the mesh's cells, its degree and the names of its groups.
void broadcast_header(const Communicator& comm, WholeMesh& whole) {
  std::vector<int> numbers{whole.dimension, whole.geometry_degree};
  std::vector<CellKind> kinds;
  for (const CellType* cell : whole.cells) kinds.push_back(cell->kind);
  std::string names;
  for (const Group& group : whole.groups) {
    numbers.insert(numbers.end(),
                   {group.number, group.dimension, static_cast<int>(group.name.size()), group.is_node_set});
    names += group.name;
  }
  comm.broadcast(numbers);
  comm.broadcast(names);
  comm.broadcast(kinds);
  comm.broadcast(whole.unsplit);
  if (comm.rank() == 0) return;
  whole.dimension = numbers[0];
  whole.geometry_degree = numbers[1];
  for (const CellKind kind : kinds) whole.cells.add(CellType::of(kind));
  for (std::size_t at = 2, letter = 0; at < numbers.size(); letter += numbers[at + 2], at += 4) {
    whole.groups.push_back(
        {names.substr(letter, numbers[at + 2]), numbers[at], numbers[at + 1], {}, numbers[at + 3] != 0});
  }
}

Mesh on_first_rank(const Communicator& comm, WholeMesh whole, const std::string& source) {
  MeshData data(comm, whole.cells, whole.geometry_degree, whole.elements());
  data.source = source;
  data.unsplit = std::move(whole.unsplit);
  std::ranges::copy(whole.kinds, data.kinds.all().begin());
  data.groups = std::move(whole.groups);
  data.labels = std::move(whole.labels);
  std::iota(data.ids.all().begin(), data.ids.all().end(), 0);
  const Size width = data.nodes.width();
  parallel_for("mesh nodes", data.elements,
               [&](Size e) { std::copy_n(&whole.nodes[e * width], width, data.nodes[e].data()); });
  whole.nodes = std::vector<double>();
  return connect(std::move(data), whole.corners, whole.periodicity);
}

}  // namespace

Mesh distribute(const Communicator& comm, WholeMesh whole, const std::string& source, const Log& log) {
  Arrangement arrangement;
  std::vector<Crack> cracks;
  comm.agree([&] {
    if (comm.rank() != 0) return;
    arrangement = arrange(whole);
    attach_patches(whole, source, log);
    cracks = find_cracks(whole, arrangement.neighbours);
  });
  broadcast_header(comm, whole);
  Mesh mesh = on_first_rank(comm, std::move(whole), source);
  if (const std::set<GlobalIndex>& turned = arrangement.inside_out; !turned.empty()) {
    log.notice("{}: element {} is numbered inside out, and was turned{}.", source, *turned.begin(),
               turned.size() == 1 ? "" : fmt::format(", as were {} more", format_count(std::ssize(turned) - 1)));
  }
  if (!cracks.empty()) {
    const Crack& crack = cracks.front();
    log.warning(
        "{} has a crack at {}: elements {} and {} touch there but share no face, as at a hanging or doubled node, so "
        "nothing passes between them. Faces on cracks: {}.",
        source, format_point(std::span(crack.place).first(mesh.dimension())), crack.first, crack.second,
        format_count(std::ssize(cracks)));
  }
  if (arrangement.pieces > 1) {
    log.notice("{} falls into {} pieces that share no face. If they should be joined, mesh them as one.", source,
               arrangement.pieces);
  }
  if (comm.size() == 1) return mesh;
  std::vector<int> destinations;
  comm.agree([&] {
    const MeshData& data = mesh.data();
    std::vector<int> weights;
    for (const Index e : data.by_id()) weights.push_back(partition_weight(data.cells, data.kind(e)));
    const std::vector<int> by_id = partition(std::exchange(arrangement.neighbours, {}), weights, comm.size());
    for (const GlobalIndex id : mesh.element_ids()) destinations.push_back(by_id[id]);
  });
  return redistributed(mesh, destinations);
}

}  // namespace kiln::internal
