#include "kiln/mesh/readers/sets/node_sets.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cstdint>
#include <map>

#include "kiln/core/text.hpp"
#include "kiln/mesh/readers/sets/groups.hpp"
#include "kiln/mesh/readers/sets/incidence.hpp"

namespace kiln::internal {
namespace {

using NodeBits = std::uint32_t;  // One for each of an element's nodes.

bool is_within(NodeBits some, NodeBits all) { return (some & ~all) == 0; }

// An element's inside, or one of its faces, edges or vertices.
struct Entity {
  int dimension;
  std::vector<int> corners;  // None for the inside.
  NodeBits nodes;
};

// An element is convex, so the nodes of an edge or a face are those on its line or in its plane.
NodeBits nodes_on(const ElementType& type, const std::vector<int>& corners) {
  const auto from_first = [&](int node) -> Eigen::Vector3i {
    return Eigen::Vector3i(type.nodes[node].data()) - Eigen::Vector3i(type.nodes[corners[0]].data());
  };
  NodeBits bits = 0;
  for (int node = 0; node < std::ssize(type.nodes); ++node) {
    const Eigen::Vector3i normal = from_first(corners[1]).cross(from_first(node));
    if (corners.size() == 2 ? normal.isZero() : normal.dot(from_first(corners[2])) == 0) bits |= 1U << node;
  }
  return bits;
}

// By falling dimension.
std::vector<Entity> entities_of(const ElementType& type) {
  const ReferenceCell& shape = *type.shape;
  std::vector<Entity> all{{shape.dimension, {}, (1U << type.nodes.size()) - 1}};
  for (const std::vector<int>& face : shape.faces) all.push_back({2, face, nodes_on(type, face)});
  for (const std::vector<int>& edge : shape.edges) {
    if (shape.dimension > 1) all.push_back({1, edge, nodes_on(type, edge)});
  }
  for (int corner = 0; corner < std::ssize(shape.corners); ++corner) all.push_back({0, {corner}, 1U << corner});
  return all;
}

template <class T>
void sort_once_each(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

// A group that a deck would call by a node set's name, or by its number if it has no name.
struct Namesake {
  int number;
  bool is_region;
  std::vector<Index> nodes;  // Only the corners, unless it is a region: a side keeps no others.
};

// [set][namesake]
std::vector<std::vector<Namesake>> namesakes_of(const FileMesh& file, const std::vector<NodeSet>& sets) {
  std::map<std::string, int> by_name;
  std::map<int, int> by_number;
  for (int s = 0; s < std::ssize(sets); ++s) {
    if (sets[s].name.empty()) by_number[sets[s].number] = s;
    if (!sets[s].name.empty()) by_name[sets[s].name] = s;
  }
  const int dimension = file.dimension();
  std::vector<int> set_of(file.groups.size(), -1);
  for (std::size_t g = 0; g < file.groups.size(); ++g) {
    const Group& group = file.groups[g];
    if (group.dimension < dimension && by_number.contains(group.number)) set_of[g] = by_number[group.number];
    if (by_name.contains(group.name)) set_of[g] = by_name[group.name];
  }
  std::vector<std::vector<Index>> nodes(file.groups.size());
  for (const ElementBlock& block : file.blocks) {
    const std::size_t count =
        block.dimension() == dimension ? block.type->nodes.size() : block.type->shape->corners.size();
    block.for_each_member([&](Index element, int group) {
      if (set_of[group] >= 0) std::ranges::copy(block.nodes_of(element).first(count), std::back_inserter(nodes[group]));
    });
  }
  std::vector<std::vector<Namesake>> namesakes(sets.size());
  for (std::size_t g = 0; g < file.groups.size(); ++g) {
    if (set_of[g] < 0) continue;
    sort_once_each(nodes[g]);
    namesakes[set_of[g]].push_back({file.groups[g].number, file.groups[g].dimension == dimension, std::move(nodes[g])});
  }
  return namesakes;
}

class NodeSets {
 public:
  NodeSets(FileMesh& file, const Log& log)
      : file_(file), log_(log), dimension_(file.dimension()), incidence_(file), is_marked_(file.nodes.size()) {}

  void add(NodeSet set, const std::vector<Namesake>& namesakes) {
    // Nodes of no element, such as reference points, have no unknowns to fix.
    std::erase_if(set.nodes, [&](Index node) { return incidence_.elements_at(node).empty(); });
    sort_once_each(set.nodes);
    std::vector<Index> corners = set.nodes;
    std::erase_if(corners, [&](Index node) { return !is_corner(node); });
    for (const Namesake& other : namesakes) {
      if (other.nodes != (other.is_region ? set.nodes : corners)) continue;
      if (!set.is_numbered_in_file || (set.number == other.number && !other.is_region)) return;
      set.name.clear();  // It stays, so that its number keeps its meaning.
    }

    const Parts parts = parts_within(set.nodes);
    const auto fills = [&](const std::vector<Part>& some) { return count_nodes(some) == std::ssize(set.nodes); };
    Group group{set.name.empty() ? fmt::format("nodeset_{}", set.number) : set.name, set.number, 0, {}, true};
    const std::vector<Part>* chosen = &parts.largest;
    if (fills(parts.cells)) {
      chosen = &parts.cells;
      if (dimension_ == 1) group.dimension = 1;  // There, a group of dimension 0 is one of faces.
    } else if (fills(parts.outer_faces)) {
      chosen = &parts.outer_faces;
      group.dimension = dimension_ - 1;
    } else if (const Size lost = std::ssize(set.nodes) - count_nodes(parts.largest); lost > 0) {
      log_.warning(
          "{}: node set '{}' has nodes amid edges or faces that it does not hold whole. Those {} are left out.",
          file_.name, group.name, format_count(lost));
    }
    GroupBuilder builder(file_, group);
    if (chosen->empty()) builder.add_empty(0);
    for (const auto& [element, entity] : *chosen) {
      entity->corners.empty() ? builder.add(element) : builder.add(element, entity->corners);
    }
  }

 private:
  using Part = std::pair<ElementPlace, const Entity*>;

  struct Parts {
    std::vector<Part> cells, outer_faces;
    std::vector<Part> largest;  // Those that lie in no other part of their element.
  };

  std::span<const Index> nodes_of(ElementPlace element) const {
    return file_.blocks[element.block].nodes_of(element.element);
  }

  bool is_corner(Index node) const {
    const ElementPlace element = incidence_.elements_at(node).front();
    return std::ranges::count(nodes_of(element).first(file_.shape_of(element).corners.size()), node) > 0;
  }

  const std::vector<Entity>& entities(ElementPlace element) {
    const ElementType* type = file_.blocks[element.block].type;
    const auto [found, is_new] = entities_.try_emplace(type);
    if (is_new) found->second = entities_of(*type);
    return found->second;
  }

  void add_parts(ElementPlace element, Parts& parts) {
    NodeBits marked = 0;
    const std::span<const Index> nodes = nodes_of(element);
    for (std::size_t n = 0; n < nodes.size(); ++n) marked |= is_marked_[nodes[n]] ? 1U << n : 0;
    const auto first = std::ssize(parts.largest);
    for (const Entity& entity : entities(element)) {
      if (!is_within(entity.nodes, marked)) continue;
      const Part part{element, &entity};
      if (entity.dimension == dimension_) parts.cells.push_back(part);
      if (entity.dimension == dimension_ - 1 && incidence_.is_outer(element, entity.corners)) {
        parts.outer_faces.push_back(part);
      }
      const auto holds_it = [&](const Part& larger) { return is_within(entity.nodes, larger.second->nodes); };
      const bool would_pass_for_a_face = dimension_ == 1 && entity.dimension == 1;
      if (!would_pass_for_a_face && std::none_of(parts.largest.begin() + first, parts.largest.end(), holds_it)) {
        parts.largest.push_back(part);
      }
    }
  }

  Parts parts_within(const std::vector<Index>& nodes) {
    for (const Index node : nodes) is_marked_[node] = true;
    Parts parts;
    for (const Index node : nodes) {
      for (const ElementPlace element : incidence_.elements_at(node)) {
        // An element is taken once, at the first of its nodes that is in the set.
        const std::span<const Index> own = nodes_of(element);
        if (*std::ranges::find_if(own, [&](Index other) -> bool { return is_marked_[other]; }) == node) {
          add_parts(element, parts);
        }
      }
    }
    for (const Index node : nodes) is_marked_[node] = false;
    return parts;
  }

  Size count_nodes(const std::vector<Part>& parts) {
    std::vector<Index> found;
    for (const auto& [element, entity] : parts) {
      const std::span<const Index> nodes = nodes_of(element);
      for (std::size_t n = 0; n < nodes.size(); ++n) {
        if (!is_within(1U << n, entity->nodes) || is_marked_[nodes[n]]) continue;
        is_marked_[nodes[n]] = true;
        found.push_back(nodes[n]);
      }
    }
    for (const Index node : found) is_marked_[node] = false;
    return std::ssize(found);
  }

  FileMesh& file_;
  const Log& log_;
  int dimension_;
  Incidence incidence_;
  std::vector<bool> is_marked_;  // [node]: all false between calls.
  std::map<const ElementType*, std::vector<Entity>> entities_;
};

}  // namespace

void add_node_sets(FileMesh& file, std::vector<NodeSet> sets, const Log& log) {
  if (sets.empty()) return;
  const std::vector<std::vector<Namesake>> namesakes = namesakes_of(file, sets);
  NodeSets adder(file, log);
  for (std::size_t s = 0; s < sets.size(); ++s) adder.add(std::move(sets[s]), namesakes[s]);
}

}  // namespace kiln::internal
