#pragma once

#include <string>
#include <vector>

#include "kiln/core/log.hpp"
#include "kiln/mesh/from_arrays.hpp"
#include "kiln/mesh/topology/entity_keys.hpp"

namespace kiln::internal {

/// What a reader finds in a file, in any order. Only the groups of elements have parts; the others have patches.
struct WholeMesh : MeshArrays {
  /// A vertex, edge or face that belongs to a group.
  struct Patch {
    Key corners;
    int group;
  };

  const CellType& cell() const { return has_simplices ? CellType::simplex(dimension) : CellType::cube(dimension); }
  Index elements() const { return static_cast<Index>(labels.size()); }
  std::span<const GlobalIndex> corners_of(Index element) const {
    const Size count = has_simplices ? dimension + 1 : 1 << dimension;
    return std::span(corners).subspan(element * count, count);
  }

  bool has_simplices = false;
  bool is_split = false;            ///< See MeshData.
  std::vector<GlobalIndex> labels;  ///< [element]: numbers in the file.
  std::vector<Patch> patches;
  Periodicity periodicity;
};

/// Orders, connects and partitions the mesh that the first rank gives; the others give an empty one. Collective.
Mesh distribute(const Communicator& comm, WholeMesh whole, const std::string& source, const Log& log);

}  // namespace kiln::internal
