#pragma once

#include "kiln/mesh/readers/gmsh/parser.hpp"
#include "kiln/mesh/topology/entity_keys.hpp"

namespace kiln::internal::gmsh {

/// The vertices that the file's links join across the faces of a mesh of this dimension. Gmsh lists no pairs for some
/// structured surfaces, so those that are missing are found from the link's transformation.
Periodicity periodicity_of(const MshFile& file, int dimension);

}  // namespace kiln::internal::gmsh
