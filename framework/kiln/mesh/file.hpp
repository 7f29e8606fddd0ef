#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// Reads a Gmsh file, an Exodus II file or Abaqus input, and shares it out. Triangles, tetrahedra and prisms are split
/// into quadrilaterals and hexahedra. Only the first rank opens the file and writes to the log. Collective.
Mesh read_mesh(const Communicator& comm, const std::filesystem::path& path, const Log& log = Log());

}  // namespace kiln
