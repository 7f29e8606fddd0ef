#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln {

/// As read_mesh, for a file that must be Gmsh's: version 2.2, 4.0 or 4.1, text or binary. Collective.
Mesh read_gmsh(const Communicator& comm, const std::filesystem::path& path, const Log& log = Log());

}  // namespace kiln
