#pragma once

#include <string_view>

#include "kiln/deck/expression.hpp"

namespace kiln::internal {

Expression parse_expression(std::string_view text, const Scope& scope);

/// The bytes of the name at the front of the text; 0 if there is none. Letters beyond ASCII count.
std::size_t name_length(std::string_view text);

}  // namespace kiln::internal
