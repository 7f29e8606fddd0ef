#pragma once

#include "kiln/deck/deck.hpp"
#include "kiln/mesh/box.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// The deck's box, before refinement.
Box box_from_deck(const Deck& deck);

/// The deck's box or file, refined and then mapped. A map gives geometry of the given degree. Collective.
Mesh mesh_from_deck(const Runtime& runtime, const Deck& deck, int degree,
                    const std::vector<std::string>& followed = {});

}  // namespace kiln::internal
