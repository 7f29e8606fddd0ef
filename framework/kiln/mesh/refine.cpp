#include "kiln/mesh/refine.hpp"

#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/mesh/cells/subdivided.hpp"
#include "kiln/mesh/partition/redistribute.hpp"

namespace kiln {

Mesh refined(const Mesh& mesh, int times) {
  if (times < 0) throw InputError("A mesh cannot be refined {} times.", times);
  if (times == 0) return mesh;
  const internal::CellType& cell = mesh.data().cells.largest();
  const double elements = internal::EntityCounts::of(mesh).refined(times).elements();
  require_memory(mesh.communicator(), cell, mesh.geometry_degree(), elements / mesh.communicator().size());
  Mesh result = mesh;
  for (int level = 0; level < times; ++level) {
    result = internal::balanced(subdivided(result.data(), internal::Subdivision::halves));
  }
  return result;
}

}  // namespace kiln
