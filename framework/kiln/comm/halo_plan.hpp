#pragma once

#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// Who holds copies of whose items. A rank's copies, its ghosts, lie together in the order of `owners`.
struct HaloPlan {
  struct Peer {
    int rank;
    Index count;
  };

  std::vector<Peer> owners;   ///< The ranks that own this rank's ghosts, ascending.
  std::vector<Peer> readers;  ///< The ranks that have ghosts of this rank's items, ascending.
  std::vector<Index> shared;  ///< The owned items that each reader copies, reader after reader, in its ghost order.
};

}  // namespace kiln::internal
