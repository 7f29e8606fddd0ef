#pragma once

#include "kiln/core/log.hpp"
#include "kiln/mesh/file.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"
#include "kiln/mesh/readers/whole_mesh.hpp"

namespace kiln::internal {

/// The file's elements of the highest dimension become the mesh, split if need be; the others only mark groups.
WholeMesh convert(const FileMesh& file, Simplices simplices, const Log& log);

}  // namespace kiln::internal
