// A table in a file is ordered by global id, and each rank reads and writes one contiguous run of its rows.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kiln/comm/communicator.hpp"

namespace kiln::internal {

/// One rank's run of a table's rows.
struct Slab {
  GlobalIndex total = 0, first = 0;
  Size rows = 0;

  /// This rank's even share.
  static Slab of(const Communicator& ranks, GlobalIndex total);
};

/// One rank's rows of a table.
struct SlabValues {
  Slab slab;
  int width = 1;
  std::vector<double> values;  ///< [slab row][width]
};

/// Moves rows between the slabs and the ranks that list their ids. Everything here is collective.
class Redistribution {
 public:
  Redistribution(const Communicator& ranks, GlobalIndex total, std::span<const GlobalIndex> ids);

  const Slab& slab() const { return slab_; }

  /// [listed id][width] to [slab row][width]. Each id must be listed once over all ranks.
  template <class T>
  std::vector<T> to_slab(const std::vector<T>& listed, int width) const {
    return move_rows(listed, width, listed_rows_, slab_rows_, slab_.rows);
  }

  /// [slab row][width] to [listed id][width]. An id may be listed any number of times.
  template <class T>
  std::vector<T> from_slab(const std::vector<T>& slab, int width) const {
    return move_rows(slab, width, slab_rows_, listed_rows_, listed_);
  }

 private:
  /// [other rank][the rows that travel to or from it]
  using Routes = std::vector<std::vector<Size>>;

  template <class T>
  std::vector<T> move_rows(const std::vector<T>& source, int width, const Routes& from, const Routes& to,
                           Size rows) const {
    std::vector<std::vector<T>> messages(from.size());
    for (std::size_t rank = 0; rank < from.size(); ++rank) {
      messages[rank].resize(from[rank].size() * width);
      T* next = messages[rank].data();
      for (const Size row : from[rank]) next = std::copy_n(&source[row * width], width, next);
    }
    messages = ranks_.all_to_all(messages);
    std::vector<T> target(rows * width);
    for (std::size_t rank = 0; rank < to.size(); ++rank) {
      for (std::size_t i = 0; i < to[rank].size(); ++i) {
        std::copy_n(&messages[rank][i * width], width, &target[to[rank][i] * width]);
      }
    }
    return target;
  }

  Communicator ranks_;
  Slab slab_;
  Size listed_;
  Routes listed_rows_, slab_rows_;
};

}  // namespace kiln::internal
