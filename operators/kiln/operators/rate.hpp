#pragma once

#include "kiln/operator/operator.hpp"

namespace kiln::operators {

/// The u' that makes a steady F(u) = 0 into u' + F(u) = 0, for an implicit stepper. Collective.
inline Operator rate(const Space& space, const Over& over = {}) {
  const std::string text = "#include \"kiln/qfunctions/rate.hpp\"\n";
  return {space, QFunction::from_source(space.runtime(), text, "kiln::qfunctions::Rate"), over};
}

}  // namespace kiln::operators
