#pragma once

#include <map>
#include <string>

#include "kiln/deck/deck.hpp"

namespace kiln::internal {

/// Adds a digest of each file or crate that the deck names, by that name, unless there is one already. A header's
/// covers all that it includes. Not collective.
void add_input_digests(const DeckValue& deck, std::map<std::string, std::string>& digests);

}  // namespace kiln::internal
