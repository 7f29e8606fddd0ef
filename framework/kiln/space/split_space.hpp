#pragma once

#include <vector>

#include "kiln/mesh/topology/split_numbering.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {

/// A space whose functions are continuous within each part of the mesh, and may jump between parts. Kernels can read
/// and add to its vectors, but its nodes have no ids or coordinates.
struct SplitSpace {
  /// Collective.
  static SplitSpace of(const Space& whole, std::vector<Size> parts) {
    SplitNumbering split = split_numbering(whole.mesh(), whole.degree(), whole.numbering(), parts);
    return {whole.with_numbering(std::move(split.numbering)), std::move(parts), std::move(split.border)};
  }

  Space space;
  std::vector<Size> parts;    ///< [element]
  std::vector<Index> border;  ///< The own nodes that share their place with one of another part.
};

}  // namespace kiln::internal
