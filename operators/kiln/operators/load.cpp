#include "kiln/operators/load.hpp"

#include <algorithm>

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {

Operator load(const Space& space, const std::vector<Expression>& density, const Over& over) {
  const auto uses_gradients = [](const Expression& part) { return part.uses(Variable::Kind::gradient); };
  const QFunction form = Formulas()
                             .term("density", density)
                             .promise("uses_gradients", std::ranges::any_of(density, uses_gradients))
                             .weak_form(space.runtime(), "kiln/qfunctions/load.hpp", "Load<Formulas>");
  return {space, form, over};
}

Vector lumped_mass(const Space& space, const Expression& weight, const Over& over) {
  if (!space.mesh().has_only_cubes() && space.degree() > 1) {
    throw InputError(
        "Explicit steps need a lumped mass. Native triangles, tetrahedra, prisms and pyramids have one only at "
        "degree 1, not {}. Use degree 1, or a mesh of quadrilaterals or hexahedra, which `mesh.simplices: split` "
        "makes of any file without pyramids.",
        space.degree());
  }
  Vector sums = space.vector("lumped mass");
  load(space, {weight}, over).apply(space.vector(), sums);
  scale(-1, sums);
  return sums;
}

}  // namespace kiln::operators
