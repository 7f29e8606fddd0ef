#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal::exodus {

/// The mesh of an Exodus II file, with a group for each element block, side set and node set.
FileMesh read(const std::filesystem::path& path, const Log& log);

}  // namespace kiln::internal::exodus
