// Exodus II's kinds of element, and how it numbers their nodes and sides.
#pragma once

#include <string>
#include <vector>

#include "kiln/core/index.hpp"
#include "kiln/mesh/readers/element_types.hpp"

namespace kiln::internal::exodus {

/// The type of a name such as "HEX27" or "tetra", with this many nodes. An error does not say where in the file it is.
const ElementType& element_type(const std::string& name, Size nodes);

/// Whether the name says that sides 1 and 2 are the element's two faces, and its edges follow.
bool is_shell(const std::string& name);

/// [side][corner], without a shell's two faces.
const std::vector<std::vector<int>>& sides_of(const ReferenceCell& shape);

}  // namespace kiln::internal::exodus
