#pragma once

#include <filesystem>

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal::abaqus {

/// The mesh of an input file for Abaqus or CalculiX, with a group for each instance, set and surface.
FileMesh read(const std::filesystem::path& path, const Log& log);

}  // namespace kiln::internal::abaqus
