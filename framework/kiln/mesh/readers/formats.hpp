#pragma once

#include <filesystem>
#include <vector>

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal {

/// Reads a file of any format. Its first bytes say which, since names do not: CalculiX calls its input all.msh.
FileMesh read_any_format(const std::filesystem::path& path, const Log& log);

/// The mesh file, and those that it includes.
std::vector<std::filesystem::path> files_of_mesh(const std::filesystem::path& path);

}  // namespace kiln::internal
