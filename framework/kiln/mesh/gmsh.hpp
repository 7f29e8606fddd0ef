#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// Reads a Gmsh file of version 2.2 or 4.1, text or binary, and shares it out. Triangles, tetrahedra and prisms are
/// split into quadrilaterals and hexahedra. Only the first rank opens the file and writes to the log. Collective.
Mesh read_gmsh(const Communicator& comm, const std::filesystem::path& path, const Log& log = Log());

}  // namespace kiln
