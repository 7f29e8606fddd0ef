#pragma once

#include "kiln/operator/operator.hpp"

namespace kiln::operators {

struct DiffusionOptions {
  double conductivity = 1;
  Over over;
};

/// qfunctions::Diffusion on each component, with the conductivity baked in. Collective.
Operator diffusion(const Space& space, const DiffusionOptions& options = {});

}  // namespace kiln::operators
