#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal::gmsh {

/// Which of the geometry's points, curves, surfaces or volumes a block of elements lies in.
struct BlockOrigin {
  int entity = 0;
  std::vector<int> physical_groups;
};

/// One entity's mesh is a copy of another's.
struct PeriodicLink {
  static constexpr int transformation_entries = 16;

  int dimension = 0, entity = 0, original = 0;
  std::vector<double> transformation;  ///< [4][4], from the original to the copy; or empty.
  bool lists_pairs = false;
  std::vector<std::pair<Index, Index>> pairs;  ///< A copy and its original, if both nodes are in the file.
};

/// A point, curve or surface of the geometry.
struct ElementaryEntity {
  std::vector<Index> nodes;   ///< Those inside it.
  std::vector<int> boundary;  ///< The entities that bound it.
};

/// What a file says, whatever its version and encoding.
struct MshFile : FileMesh {
  std::vector<BlockOrigin> origins;                          ///< [block]
  std::map<std::pair<int, int>, std::string> group_names;    ///< By dimension and number.
  std::map<std::pair<int, int>, ElementaryEntity> entities;  ///< Likewise. Version 2 has none.
  std::vector<PeriodicLink> periodic_links;
  /// It holds one partition of several.
  bool is_partial = false;
};

/// Leaves the groups and the periodicity of the FileMesh empty.
MshFile parse(const std::filesystem::path& path);

}  // namespace kiln::internal::gmsh
