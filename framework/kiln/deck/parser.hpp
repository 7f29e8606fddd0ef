#pragma once

#include <string_view>

#include "kiln/deck/expression.hpp"

namespace kiln::internal {

Expression parse_expression(std::string_view text, const Scope& scope);

/// Refuses an entry whose key expressions could not use as a name. `whose` is "a table's" or the like.
void require_name(const DeckValue& entry, std::string_view whose);

/// Why a parameter may not stand where a plain number is needed.
std::string cannot_follow(const std::string& parameter);

}  // namespace kiln::internal
