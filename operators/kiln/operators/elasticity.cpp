#include "kiln/operators/elasticity.hpp"

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {
namespace {

bool is_linear(const Solid& solid) { return solid.model == Solid::Model::linear; }

std::string header(const Solid& solid) {
  return is_linear(solid) ? "kiln/qfunctions/hooke.hpp" : "kiln/qfunctions/neo_hookean.hpp";
}

std::string type(const std::string& form, const Solid& solid) {
  return fmt::format("{}<kiln::qfunctions::{}<{}>, Formulas>", form, is_linear(solid) ? "Hooke" : "NeoHookean",
                     solid.is_plane_stress);
}

Formulas formulas_of(const Space& space, const Solid& solid) {
  if (space.dimension() == 1 || space.components() != space.dimension()) {
    throw InputError("Elasticity needs a mesh of 2 or 3 dimensions, and one component a dimension.");
  }
  if (space != space.as_vector()) {
    throw InputError("This mesh has a periodic link that rotates, so the displacement needs space.as_vector().");
  }
  if (solid.is_plane_stress && space.dimension() != 2) throw InputError("Plane stress needs a mesh of 2 dimensions.");
  Formulas formulas = Formulas(is_linear(solid)).factor("young", solid.young).factor("poisson", solid.poisson);
  if (solid.expansion.uses_solution() || solid.temperature_rise.uses_solution()) {
    throw InputError("A thermal strain cannot depend on the displacement.");
  }
  if (solid.temperature_rise.constant() == 0) return formulas;
  return formulas.term("expansion", {solid.expansion}).term("temperature_rise", {solid.temperature_rise});
}

}  // namespace

Operator elasticity(const Space& space, const Solid& solid, const Over& over) {
  const QFunction form = formulas_of(space, solid).weak_form(space.runtime(), header(solid), type("Elasticity", solid));
  return Operator(space, form, over).set_near_null_space(rigid_rotations);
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
  const QFunction form = formulas_of(space, solid)
                             .term("pressure", {amount})
                             .promise("uses_gradients", !is_linear(solid) || amount.uses(Variable::Kind::gradient))
                             .weak_form(space.runtime(), header(solid), type("Pressure", solid));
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
  return {space, formulas.qfunction(space.runtime(), header(solid), type("OfStress", solid)), over, known};
}

}  // namespace kiln::operators
