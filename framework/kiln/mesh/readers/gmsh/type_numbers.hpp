#pragma once

#include <string>

#include "kiln/mesh/readers/element_types.hpp"

namespace kiln::internal::gmsh {

/// Null for a type that Kiln does not read.
const ElementType* element_type(int number);

/// Why Kiln does not read the type, and what to do.
std::string refusal_of(int number);

}  // namespace kiln::internal::gmsh
