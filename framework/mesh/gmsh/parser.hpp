#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kiln/core/index.hpp"
#include "kiln/mesh/gmsh/element_types.hpp"

namespace kiln::internal::gmsh {

/// Elements of one type, in one of the geometry's points, curves, surfaces or volumes.
struct Block {
  const ElementType* type = nullptr;
  int entity = 0;
  std::vector<int> physical_groups;
  std::vector<GlobalIndex> tags;  ///< [element]
  std::vector<Index> nodes;       ///< [element][node], as places in File::nodes.
};

/// What a file says, whatever its version and encoding.
struct File {
  std::string name;
  std::vector<std::array<double, 3>> nodes;
  std::vector<Block> blocks;
  std::map<std::pair<int, int>, std::string> group_names;            ///< By dimension and number.
  std::vector<std::vector<std::pair<Index, Index>>> periodic_links;  ///< [link][pair of nodes]
  /// It holds one partition of several.
  bool is_partial = false;
};

File parse(const std::filesystem::path& path);

}  // namespace kiln::internal::gmsh
