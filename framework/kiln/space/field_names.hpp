#pragma once

#include <array>
#include <string>
#include <vector>

#include "kiln/space/space.hpp"

namespace kiln::internal {

/// What `at` calls a field's value, gradient and rate.
inline std::array<std::string, 3> members_for(const std::string& field) {
  return {field, "grad_" + field, field + "_t"};
}

/// The names go into a kernel's source, so this refuses all that cannot be distinct members of `at`.
void check_field_names(const std::vector<std::string>& names);

/// Whether one of several fields counts as a vector.
inline bool is_vector_field(const Space& field) {
  return field.components() == field.dimension() && field.dimension() > 1;
}

}  // namespace kiln::internal
