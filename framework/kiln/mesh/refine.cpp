#include "kiln/mesh/refine.hpp"

#include <cmath>

#include "kiln/mesh/cells/subdivided.hpp"
#include "kiln/mesh/partition/redistribute.hpp"

namespace kiln {

Mesh refined(const Mesh& mesh, int times) {
  if (times < 0) throw InputError("A mesh cannot be refined {} times.", times);
  const internal::CellType& cell = mesh.data().cells.largest();
  const double share = static_cast<double>(mesh.global_elements()) / mesh.communicator().size();
  require_memory(mesh.communicator(), cell, mesh.geometry_degree(), share * std::pow(1 << mesh.dimension(), times));
  Mesh result = mesh;
  for (int level = 0; level < times; ++level) {
    result = internal::balanced(subdivided(result.data(), internal::Subdivision::halves));
  }
  return result;
}

}  // namespace kiln
