#include "kiln/mesh/readers/sets/groups.hpp"

#include <set>

namespace kiln::internal {

int GroupBuilder::group_of(int dimension) {
  if (set_.is_node_set) dimension = set_.dimension;
  if (groups_[dimension] < 0) {
    groups_[dimension] = static_cast<int>(file_.groups.size());
    file_.groups.emplace_back(set_).dimension = dimension;
  }
  return groups_[dimension];
}

void GroupBuilder::add(ElementPlace element) {
  ElementBlock& block = file_.blocks[element.block];
  block.members.emplace_back(element.element, group_of(block.dimension()));
}

void GroupBuilder::add(ElementPlace element, const std::vector<int>& corners) {
  int& place = blocks_[corners.size() - 1];
  if (place < 0) {
    place = static_cast<int>(file_.blocks.size());
    const ReferenceCell& shape = side_shape(corners.size());
    file_.blocks.push_back({.type = &linear_type(shape), .groups = {group_of(shape.dimension)}});
  }
  const ElementBlock& whole = file_.blocks[element.block];
  ElementBlock& sides = file_.blocks[place];
  sides.tags.push_back(whole.tags[element.element]);
  for (const int corner : corners) sides.nodes.push_back(whole.nodes_of(element.element)[corner]);
}

void tell_groups_apart(FileMesh& file, const Log& log) {
  const int dimension = file.dimension();
  std::set<std::string> all_names;
  std::set<int> all_numbers;
  for (const Group& group : file.groups) {
    all_names.insert(group.name);
    all_numbers.insert(group.number);
  }
  std::set<std::pair<bool, std::string>> names;
  std::set<std::pair<bool, int>> numbers;
  int free_number = 1;
  for (Group& group : file.groups) {
    const bool is_region = group.dimension == dimension;
    const Group given = group;
    const bool name_clashes = !group.name.empty() && !names.emplace(is_region, group.name).second;
    const bool number_clashes = !numbers.emplace(is_region, group.number).second;
    if (number_clashes) {
      while (!all_numbers.insert(free_number).second) ++free_number;
      group.number = free_number;
    }
    if (name_clashes) {
      do group.name += group.is_node_set ? "_nodes" : fmt::format("_{}", group.number);
      while (!all_names.insert(group.name).second);
    }
    if (!name_clashes && !number_clashes) continue;
    log.notice("{}: two sets that differ have the {}, so the {} is '{}' here.", file.name,
               name_clashes ? fmt::format("name '{}'", given.name) : fmt::format("number {}", given.number),
               group.is_node_set ? "node set" : "second", name_of(group));
  }
}

}  // namespace kiln::internal
