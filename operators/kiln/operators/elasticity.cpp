#include "kiln/operators/elasticity.hpp"

#include "kiln/deck/formulas.hpp"
#include "kiln/mesh/geometry.hpp"

namespace kiln::operators {
namespace {

using enum Solid::Model;

constexpr const char* header = "kiln/qfunctions/solids.hpp";

std::string type(const std::string& form, const Space& space, const Solid& solid) {
  std::string law = solid.model == j2
                        ? fmt::format("J2<{}, {}>", solid.is_plane_stress, space.dimension())
                        : fmt::format("{}<{}>", solid.model == linear ? "Hooke" : "NeoHookean", solid.is_plane_stress);
  if (is_revolved(space.mesh())) law = fmt::format("Revolved<kiln::qfunctions::{}>", law);
  return fmt::format("{}<kiln::qfunctions::{}, Formulas>", form, law);
}

Formulas formulas_of(const Space& space, const Solid& solid) {
  const Space& displacement = space.has_fields() ? space.field("u") : space;
  if (space.dimension() == 1 || displacement.components() != space.dimension()) {
    throw InputError("Elasticity needs a mesh of 2 or 3 dimensions, and one component a dimension.");
  }
  if (displacement != displacement.as_vector()) {
    throw InputError("This mesh has a periodic link that rotates, so the displacement needs space.as_vector().");
  }
  if (solid.is_plane_stress && space.dimension() != 2) throw InputError("Plane stress needs a mesh of 2 dimensions.");
  if (solid.is_plane_stress && (space.has_fields() || is_revolved(space.mesh()))) {
    throw InputError("Plane stress can be neither mixed nor axisymmetric.");
  }
  Formulas formulas = Formulas(solid.model == linear).factor("young", solid.young).factor("poisson", solid.poisson);
  if (solid.model == j2) formulas.factor("yield", solid.yield).factor("hardening", solid.hardening);
  if (solid.expansion.uses_solution() || solid.temperature_rise.uses_solution()) {
    throw InputError("A thermal strain cannot depend on the displacement.");
  }
  if (solid.temperature_rise.constant() == 0) return formulas;
  return formulas.term("expansion", {solid.expansion}).term("temperature_rise", {solid.temperature_rise});
}

}  // namespace

Operator elasticity(const Space& space, const Solid& solid, const Over& over) {
  const Formulas formulas = formulas_of(space, solid);
  const Mesh& mesh = space.mesh();
  if (is_revolved(mesh) && over.quadrature && over.quadrature->rule == Quadrature::Rule::lobatto &&
      mesh.communicator().any(!mesh.group(axis_group).parts.empty())) {
    throw InputError("Gauss-Lobatto quadrature has points on the axis, where the hoop strain is 0 / 0. Use Gauss's.");
  }
  const std::string name = type(solid.model == j2 ? "Plasticity" : "Elasticity", space, solid);
  Operator stress(space, formulas.weak_form(space.runtime(), header, name), over);
  if (solid.model == j2) {
    stress.set_limit_note(
        "If forces or pressures drive the body, it is most likely above the collapse load, at which plastic strains "
        "grow "
        "without bound. If fixed displacements do, take shorter steps, or give the material a little hardening.");
  }
  return stress.set_near_null_space(rigid_rotations);
}

Operator inertia(const Space& space, const Expression& density, const Over& over) {
  if (density.uses_solution() || density.uses(Variable::Kind::time)) {
    throw InputError("a density may depend only on position.");
  }
  const QFunction form = Formulas()
                             .factor("density", density)
                             .promise("uses_gradients", false)
                             .weak_form(space.runtime(), "kiln/qfunctions/elasticity.hpp", "Inertia<Formulas>");
  return {space, form, over};
}

Operator pressure(const Space& space, const Solid& solid, const Expression& amount, const Over& over) {
  // Under small strains the surface stays where it is, whatever the law.
  const bool follows = solid.model == neo_hookean;
  Solid surface = solid;
  if (!follows) surface.model = linear;
  const QFunction form =
      formulas_of(space, surface)
          .term("pressure", {amount})
          .promise("uses_gradients", follows || amount.uses(Variable::Kind::gradient))
          .weak_form(space.runtime(), header,
                     follows ? type("Pressure", space, solid) : "Pressure<kiln::qfunctions::Hooke<false>, Formulas>");
  return {space, form, over};
}

std::vector<Variable> stress_variables() {
  std::vector<Variable> variables;
  variables.reserve(10);
  for (int k = 0; k < 9; ++k) {
    variables.push_back({fmt::format("stress_{}{}", "xyz"[k / 3], "xyz"[k % 3]),
                         fmt::format("at.stress[{}][{}]", k / 3, k % 3), Variable::Kind::derived});
  }
  variables.push_back({"von_mises", "kiln::qfunctions::von_mises(at.stress)", Variable::Kind::derived});
  return variables;
}

Quantity of_stress(const Space& space, const Solid& solid, const std::vector<Expression>& components, const Over& over,
                   const std::optional<Field>& known) {
  Formulas formulas = formulas_of(space, solid).term("value", components);
  return {space, formulas.qfunction(space.runtime(), header, type("OfStress", space, solid)), over, known};
}

}  // namespace kiln::operators
