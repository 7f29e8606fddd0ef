#include "kiln/operators/heat.hpp"

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {

Operator heat(const Space& space, const Conductor& material, const Over& over) {
  const std::vector<Expression> conductivity =
      material.conductivities.empty() ? std::vector{material.conductivity} : material.conductivities;
  if (const int entries = space.dimension() * space.dimension();
      conductivity.size() > 1 && std::ssize(conductivity) != entries) {
    throw InputError("A conductivity matrix on this mesh has {} entries, not {}.", entries, conductivity.size());
  }
  const QFunction form = Formulas()
                             .factors("conductivity", conductivity)
                             .factor("capacity", material.capacity)
                             .term("source", {material.source})
                             .weak_form(space.runtime(), "kiln/qfunctions/heat.hpp", "Heat<Formulas>");
  return {space, form, over};
}

Operator stored_heat(const Space& space, const Expression& enthalpy, const Stages& stages, const Over& over) {
  using enum Variable::Kind;
  if (!enthalpy.uses(value) || enthalpy.uses(time) || enthalpy.uses(gradient)) {
    throw InputError("an enthalpy must depend on the temperature, and otherwise only on position.");
  }
  const QFunction form = Formulas()
                             .term("enthalpy", {enthalpy})
                             .term("carried", {Stages::carried})
                             .weak_form(space.runtime(), "kiln/qfunctions/stored_heat.hpp", "StoredHeat<Formulas>");
  const std::vector<Field> inputs{Field::coordinates(),
                                  Field::measure(),
                                  {Field::Kind::clock},
                                  Field::value(space),
                                  Field::value(space, stages.start),
                                  Field::value(space, stages.first)};
  return {form, inputs, {Field::value(space)}, over};
}

}  // namespace kiln::operators
