#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// What becomes of a file's triangles, tetrahedra, prisms and pyramids.
enum class Simplices {
  split,   ///< They are cut into quadrilaterals and hexahedra. Pyramids cannot be, and are refused.
  native,  ///< They stay whole.
};

/// Reads a Gmsh file, an Exodus II file or Abaqus input, and shares it out. Only the first rank opens the file and
/// writes to the log. Collective.
Mesh read_mesh(const Communicator& comm, const std::filesystem::path& path, const Log& log = Log(),
               Simplices simplices = Simplices::split);

namespace internal {

/// The same, split unless the file has pyramids.
Mesh read_split_if_possible(const Communicator& comm, const std::filesystem::path& path, const Log& log);

}  // namespace internal
}  // namespace kiln
