#pragma once

#include "kiln/operator/assembly/element_matrices.hpp"

namespace kiln::internal {

/// Takes element matrices from the components that elements see to those that are stored, where links rotate them.
void turn_to_stored(ElementMatrices& matrices, const Space& rows, const Space& columns);

}  // namespace kiln::internal
