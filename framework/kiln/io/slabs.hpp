// A table in a file is ordered by global id, and each rank reads and writes one contiguous run of its rows.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/host.hpp"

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
    std::vector<T> slab(slab_.rows * width);
    move_rows<T>(listed, width, listed_rows_, slab_rows_, slab);
    return slab;
  }

  /// The same without needless copies: fill(listed) sets the rows that go to `slab`.
  template <class T, class Fill>
  void fill_slab(std::span<T> slab, int width, const Fill& fill) const {
    if (is_in_place_) return fill(slab);
    std::shared_ptr<void> memory;
    ranks_.agree([&] {
      memory = allocate_host(listed_ * width * Size{sizeof(T)}, "rows of a table");
      if (!memory) throw std::bad_alloc();
    });
    const std::span listed(static_cast<T*>(memory.get()), listed_ * width);
    fill(listed);
    move_rows<T>(listed, width, listed_rows_, slab_rows_, slab);
  }

  /// [slab row][width] to [listed id][width]. An id may be listed any number of times.
  template <class T>
  std::vector<T> from_slab(const std::vector<T>& slab, int width) const {
    std::vector<T> listed(listed_ * width);
    move_rows<T>(slab, width, slab_rows_, listed_rows_, listed);
    return listed;
  }

 private:
  /// [other rank][the rows that travel to or from it]
  using Routes = std::vector<std::vector<Size>>;

  template <class T>
  void move_rows(std::span<const T> source, int width, const Routes& from, const Routes& to,
                 std::span<T> target) const {
    if (is_in_place_) return void(std::ranges::copy(source, target.begin()));
    const std::size_t own = ranks_.rank();
    std::vector<std::vector<T>> messages(from.size());
    for (std::size_t rank = 0; rank < from.size(); ++rank) {
      if (rank == own) continue;
      messages[rank].resize(from[rank].size() * width);
      T* next = messages[rank].data();
      for (const Size row : from[rank]) next = std::copy_n(&source[row * width], width, next);
    }
    messages = ranks_.all_to_all(messages);
    for (std::size_t rank = 0; rank < to.size(); ++rank) {
      for (std::size_t i = 0; i < to[rank].size(); ++i) {
        const T* row = rank == own ? &source[from[own][i] * width] : &messages[rank][i * width];
        std::copy_n(row, width, &target[to[rank][i] * width]);
      }
    }
  }

  Communicator ranks_;
  Slab slab_;
  Size listed_;
  bool is_in_place_;  ///< Whether every rank lists just its slab, in order. There are then no routes.
  Routes listed_rows_, slab_rows_;
};

}  // namespace kiln::internal
