#pragma once

#include "kiln/deck/expression.hpp"

namespace kiln::internal {

/// A jump that moves changes the value at no point but its own, so a gradient misses its effect. This refuses one that
/// a followed parameter moves. One that the solution moves may be a mere kink, and adds a warning to the doubts.
void check_jumps(const Expression& expression, const DeckValue& value, std::set<std::string>& doubts);

}  // namespace kiln::internal
