#include "kiln/operators/mixed.hpp"

#include "kiln/mesh/topology/split_numbering.hpp"

namespace kiln::operators {

Space with_pressure(const Space& displacement, const std::vector<std::string>& regions) {
  if (displacement.degree() < 2) {
    throw InputError("the pressure has one degree less than the displacement, which so needs degree 2 or more.");
  }
  if (displacement.turns()) throw InputError("this cannot be used on a sector. Use displacements of degree 4 or more.");
  const Mesh& mesh = displacement.mesh();
  Space pressure(displacement.runtime(), mesh, {.degree = displacement.degree() - 1});
  if (regions.size() > 1) {
    std::vector<Size> parts(mesh.elements());
    for (Size k = 0; k < std::ssize(regions); ++k) {
      for (const ElementPart& part : mesh.region(regions[k]).parts) parts[part.element] = k;
    }
    pressure = pressure.with_numbering(
        internal::split_numbering(mesh, pressure.degree(), pressure.numbering(), parts, true).numbering);
  }
  return Space::of_fields({{"u", displacement}, {"p", pressure}});
}

}  // namespace kiln::operators
