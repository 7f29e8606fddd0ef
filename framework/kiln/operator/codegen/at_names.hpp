#pragma once

#include <string>
#include <vector>

#include "kiln/operator/field.hpp"

namespace kiln::internal {

/// The struct kiln::kernel::Names of kernel/named_at.hpp, for the values of these fields. The unknown ones come first.
std::string declare_names(const std::vector<Field>& fields);

}  // namespace kiln::internal
