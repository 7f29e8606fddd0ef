// A deck's problem at other sizes.
#pragma once

#include <vector>

#include "kiln/deck/deck.hpp"

namespace kiln::internal {

int refinements(const Deck& deck);

/// The elements of the deck's box in each direction, after refinement.
std::vector<double> box_counts(const Deck& deck);

/// With a box of about so many elements, in the same proportions.
Deck with_box_of(const Deck& deck, double elements);

}  // namespace kiln::internal
