#pragma once

#include "kiln/operator/operator.hpp"

namespace kiln::operators {

struct MassOptions {
  double density = 1;
  Over over;
};

/// qfunctions::Mass on each component, with the density baked in. Collective.
Operator mass(const Space& space, const MassOptions& options = {});

}  // namespace kiln::operators
