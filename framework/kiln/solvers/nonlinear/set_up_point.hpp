#pragma once

#include <memory>

#include "kiln/linalg/vector.hpp"

namespace kiln::internal {

/// The Jacobian from which a solver last chose and built its preconditioner. In reproducible mode all that the solver
/// keeps between solves follows from it, so a run that is resumed with it has the same bits.
struct SetUpPoint {
  double time = 0, shift = 0;
  /// Null for a linear operator, whose Jacobian depends on neither.
  std::shared_ptr<Vector> u, history;
};

}  // namespace kiln::internal
