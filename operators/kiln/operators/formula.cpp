#include "kiln/operators/formula.hpp"

#include "kiln/deck/formulas.hpp"

namespace kiln::operators {

QFunction formula(const Runtime& runtime, const std::vector<Expression>& components) {
  return internal::value_qfunction(runtime, components);
}

}  // namespace kiln::operators
