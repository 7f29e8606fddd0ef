// A face between two elements belongs to the one of lower id, unless the deck names a `side`. All is collective.
#pragma once

#include <string>

#include "kiln/core/log.hpp"
#include "kiln/deck/expression.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln::internal {

/// The mesh with one more group for each surface and `side` in the deck: its faces, as those of the side's elements.
Mesh with_sides(const Mesh& mesh, const DeckValue& deck);

/// The name of the group of these faces as seen from the side, which may be absent.
std::string seen_from(const Mesh& mesh, const std::string& faces, const DeckValue& side);

/// Whether some of these faces lie between two elements, and have been given no side.
bool lacks_side(const Mesh& mesh, const std::string& faces);

/// Whether the value may differ between the two sides of a face.
bool depends_on_side(const Expression& expression);

/// Says which faces a node set stands for, since they may be more than the user meant.
void note_if_node_set(const Log& log, const Mesh& mesh, const Group& group, const DeckValue& entry);

/// For an entry of the deck whose meaning depends on the side.
void warn_if_no_side(const Log& log, const Mesh& mesh, const std::string& faces, const DeckValue& entry);

}  // namespace kiln::internal
