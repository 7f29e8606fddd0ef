#include "kiln/operators/heat.hpp"

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {

Operator heat(const Space& space, const Conductor& material, const Over& over) {
  const QFunction form = Formulas()
                             .factor("conductivity", material.conductivity)
                             .factor("capacity", material.capacity)
                             .term("source", {material.source})
                             .weak_form(space.runtime(), "kiln/qfunctions/heat.hpp", "Heat<Formulas>");
  return {space, form, over};
}

}  // namespace kiln::operators
