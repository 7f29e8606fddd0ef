#include "kiln/mesh/readers/gmsh/gmsh.hpp"

#include <algorithm>
#include <map>

#include "kiln/mesh/readers/gmsh/parser.hpp"
#include "kiln/mesh/readers/gmsh/periodic.hpp"

namespace kiln::internal::gmsh {
namespace {

void list_groups(MshFile& file, bool has_physical_groups) {
  const auto numbers_of = [&](std::size_t block) {
    const BlockOrigin& origin = file.origins[block];
    return has_physical_groups || origin.entity == 0 ? origin.physical_groups : std::vector{origin.entity};
  };
  std::map<std::pair<int, int>, int> places;  // By minus the dimension, so that regions come first, and number.
  for (std::size_t b = 0; b < file.blocks.size(); ++b) {
    for (const int number : numbers_of(b)) places[{-file.blocks[b].dimension(), number}] = 0;
  }
  for (auto& [key, place] : places) {
    place = static_cast<int>(file.groups.size());
    Group& group = file.groups.emplace_back(Group{.number = key.second, .dimension = -key.first});
    const auto name = file.group_names.find({group.dimension, group.number});
    if (has_physical_groups && name != file.group_names.end()) group.name = name->second;
  }
  for (std::size_t b = 0; b < file.blocks.size(); ++b) {
    ElementBlock& block = file.blocks[b];
    for (const int number : numbers_of(b)) block.groups.push_back(places.at({-block.dimension(), number}));
  }
}

}  // namespace

FileMesh read(const std::filesystem::path& path, const Log& log) {
  MshFile file = parse(path);
  require_full_dimension(
      file, "If a model has physical groups, Gmsh saves only their elements, so give its volumes or surfaces one too.");
  const bool has_physical_groups =
      std::ranges::any_of(file.origins, [](const BlockOrigin& origin) { return !origin.physical_groups.empty(); });
  list_groups(file, has_physical_groups);
  file.periodicity = periodicity_of(file, file.dimension());
  if (file.is_partial) log.warning("{} holds only one partition of a mesh. Save all into one file.", file.name);
  if (!has_physical_groups && !file.group_names.empty()) {
    log.warning(
        "{} names physical groups but has no elements in them, as when version 2 is saved with Mesh.SaveAll. "
        "Its groups are the numbers of its entities instead.",
        file.name);
  }
  return std::move(static_cast<FileMesh&>(file));
}

}  // namespace kiln::internal::gmsh
