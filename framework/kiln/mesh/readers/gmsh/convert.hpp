#pragma once

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/gmsh/parser.hpp"
#include "kiln/mesh/readers/whole_mesh.hpp"

namespace kiln::internal::gmsh {

/// The file's elements of the highest dimension become the mesh, split if need be; the others only mark groups.
WholeMesh convert(const MshFile& file, const Log& log);

}  // namespace kiln::internal::gmsh
