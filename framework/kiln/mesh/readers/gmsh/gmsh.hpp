#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal::gmsh {

/// With the file's physical groups, or its entities if it has none, and its periodic links.
FileMesh read(const std::filesystem::path& path, const Log& log);

}  // namespace kiln::internal::gmsh
