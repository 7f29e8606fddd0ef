#include "kiln/operators/formula.hpp"

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {

QFunction formula(const Runtime& runtime, const std::vector<Expression>& components) {
  return Formulas().term("value", components).qfunction(runtime, "kiln/qfunctions/value.hpp", "Value<Formulas>");
}

}  // namespace kiln::operators
