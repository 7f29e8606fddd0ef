// Nodes for fields that may jump between parts of a mesh, such as its materials. `parts` has a label for each element.
#pragma once

#include <span>
#include <vector>

#include "kiln/mesh/topology/numbering.hpp"

namespace kiln::internal {

/// The places in element_nodes, ascending, whose node belongs to an element of another part. Collective.
std::vector<Size> across_borders(const Mesh& mesh, int degree, const Numbering& numbering, std::span<const Size> parts);

struct SplitNumbering {
  Numbering numbering;
  std::vector<Index> border;  ///< The own nodes that share their place with one of another part.
};

/// Gives each part its own copy of the nodes that it shares. A copy belongs to the rank of its node, so the same
/// elements need the halo as before. It has global ids only on request, since every rank then gets a list of
/// all copies. Collective.
SplitNumbering split_numbering(const Mesh& mesh, int degree, const Numbering& whole, std::span<const Size> parts,
                               bool wants_ids = false);

}  // namespace kiln::internal
