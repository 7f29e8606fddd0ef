#include "kiln/operators/wave.hpp"

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {

Operator wave(const Space& space, const Medium& medium, const Over& over) {
  Formulas formulas = Formulas().factor("speed", medium.speed).term("source", {medium.source});
  return {space, formulas.weak_form(space.runtime(), "kiln/qfunctions/wave.hpp", "Wave<Formulas>"), over};
}

}  // namespace kiln::operators
