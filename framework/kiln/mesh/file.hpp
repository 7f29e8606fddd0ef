#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// What becomes of a file's triangles, tetrahedra and prisms.
enum class Simplices {
  split,   ///< They are cut into quadrilaterals and hexahedra.
  native,  ///< They stay whole. The mesh must then have cells of one shape, and no prisms.
};

/// Reads a Gmsh file, an Exodus II file or Abaqus input, and shares it out. Only the first rank opens the file and
/// writes to the log. Collective.
Mesh read_mesh(const Communicator& comm, const std::filesystem::path& path, const Log& log = Log(),
               Simplices simplices = Simplices::split);

}  // namespace kiln
