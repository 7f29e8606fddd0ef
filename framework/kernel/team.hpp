// How items and their lines are handed out: the only part of the element kernel that knows of threads.
#pragma once

#include "kiln/kernel/entry.hpp"
#include "kiln/kernel/memory_access.hpp"

namespace kiln::kernel {

/// What one slot of scratch works on: an item, or on the CPU one item in each SIMD lane.
struct Cell {
  int item;
  int copy;
  int live_lanes;  ///< Lanes past the last item repeat it, and their results are dropped.
  Real* scratch;

  /// The place of the item's first entry, in an array with `entries` for each item.
  KILN_INLINE long start(long entries, unsigned interleaved = interleave) const {
    return item / interleaved * entries * interleaved + item % interleaved;
  }
};

KILN_INLINE Cell cell_at(const ElementArguments& arguments, unsigned number, Real* scratch) {
  const unsigned group = number / interleave;
  const int item = group / copies * interleave + number % interleave, left = arguments.items - item;
  return {arguments.first_item + item, static_cast<int>(group % copies), left < lanes ? left : lanes, scratch};
}

/// One thread that does every line of a cell in turn.
struct Solo {
  Cell cell;

  template <int Slow, int Fast, class Body>
  KILN_INLINE void for_lines(const Body& body) const {
    constexpr bool in_registers = scratch_place == Scratch::local;
    repeat<Slow, in_registers>([&](int slow) { repeat<Fast, in_registers>([&](int fast) { body(cell, slow, fast); }); });
  }
  KILN_INLINE void wait() const {}
  KILN_INLINE void prefetch(const void*, long, int = 0) const {}
};

/// The threads of a block, which share the lines of several cells. There is one thread for each line along x.
struct Block {
  static constexpr unsigned threads_per_cell = points_y * points_z;
  const ElementArguments& arguments;
  unsigned first_cell, cells;
  Real* scratch;

  template <int Slow, int Fast, class Body>
  KILN_INLINE void for_lines(const Body& body) const {
    repeat<(Slow * Fast + threads_per_cell - 1) / threads_per_cell, false>([&](int round) {
      const unsigned line = thread_index() + round * thread_count(), slot = line / (Slow * Fast);
      if (slot >= cells) return;
      body(cell_at(arguments, first_cell + slot, scratch + slot * strides.slot), line / Fast % Slow, line % Fast);
    });
  }
  KILN_INLINE void wait() const { barrier(); }

  /// Starts to bring the block's part of an array into the cache, or the part that lies some items ahead.
  KILN_INLINE void prefetch(const void* array, long bytes_per_item, int ahead = 0) const {
    const int first = first_cell / copies + ahead, items = (cells + copies - 1) / copies;
    if (first + items > arguments.items) return;
    const char* start = static_cast<const char*>(array) + (arguments.first_item + first) * bytes_per_item;
    constexpr int cache_line = 128;
    KILN_NO_UNROLL
    for (int at = thread_index() * cache_line; at < items * bytes_per_item; at += thread_count() * cache_line) {
      kernel::prefetch(start + at);
    }
  }
};

/// Calls work(team) until all items are done.
template <class Work>
KILN_INLINE void for_teams(const ElementArguments& arguments, const Work& work) {
  const unsigned cells = (arguments.items + interleave - 1) / interleave * interleave * copies;
  if constexpr (scratch_place == Scratch::local) {
    Real scratch[strides.slot];
    const auto run = [&](unsigned number) {
      const Cell cell = cell_at(arguments, number, scratch);
      if (cell.live_lanes > 0) work(Solo{cell});
    };
    if constexpr (KILN_GPU) {
      run(block_index() * thread_count() + thread_index());
    } else {
      for (unsigned number = 0; number < cells; number += lanes) run(number);
    }
  } else if constexpr (!KILN_GPU) {
    Real* scratch = shared(ElementScratch<Real>(strides, 1).slots);
    for (unsigned number = 0; number < cells; number += lanes) work(Solo{cell_at(arguments, number, scratch)});
  } else if constexpr (scratch_place == Scratch::shared) {
    const unsigned slots = thread_count() / Block::threads_per_cell, first = block_index() * slots;
    Real* scratch = shared(ElementScratch<Real>(strides, slots).slots);
    work(Block{arguments, first, cells - first < slots ? cells - first : slots, scratch});
  } else {
    Real* scratch = static_cast<Real*>(arguments.global_scratch) + static_cast<long>(block_index()) * strides.slot;
    for (unsigned first = block_index(); first < cells; first += block_count()) {
      work(Block{arguments, first, 1, scratch});
      barrier();
    }
  }
}

}  // namespace kiln::kernel
