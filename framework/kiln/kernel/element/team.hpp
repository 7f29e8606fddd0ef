// How items and their lines are handed out: the only part of the element kernel that knows of threads.
#pragma once

#include "kiln/kernel/element/memory_access.hpp"
#include "kiln/kernel/entry.hpp"

namespace kiln::kernel {

/// What one slot of scratch works on: an item, or on the CPU one item in each SIMD lane.
struct Cell {
  int item;
  int copy;
  int live_lanes;  ///< Lanes past the last item repeat it, and their results are dropped.
  Real* scratch;
  const Real* staged_tangent = nullptr;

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

  template <int Slow, int Fast, bool IsSwapped = false, class Body>
  KILN_INLINE void for_lines(const Body& body) const {
    constexpr bool in_registers = scratch_place == Scratch::local;
    repeat<Slow, in_registers>(
        [&](int slow) { repeat<Fast, in_registers>([&](int fast) { body(cell, slow, fast); }); });
  }
  /// Calls body(cell, map, point) where each line is a point, and one map serves them all.
  template <class Map>
  KILN_INLINE void for_points(const ElementArguments& arguments, const auto& body) const {
    const Map map(arguments, cell, 0, 0);
    repeat<points_y, unrolls_points>([&](int point) { body(cell, map, point); });
  }
  KILN_INLINE void wait() const {}
  KILN_INLINE void prefetch(const void*, long) const {}
  KILN_INLINE void start_staging() const {}
  KILN_INLINE void finish_staging() const {}
};

#if KILN_GPU

/// The threads of a block, which share the lines of several cells. There is one thread for each line along x.
struct Block {
  static constexpr unsigned threads_per_cell = points_y * points_z;
  const ElementArguments& arguments;
  unsigned first_cell, cells;
  Real* scratch;
  Real* staged_tangents = nullptr;

  template <int Slow, int Fast, bool IsSwapped = false, class Body>
  KILN_INLINE void for_lines(const Body& body) const {
    repeat<(Slow * Fast + threads_per_cell - 1) / threads_per_cell, false>([&](int round) {
      const auto [slot, slow, fast] = LinePlace::of(thread_index() + round * thread_count(), Slow, Fast, IsSwapped);
      if (slot >= cells) return;
      Cell cell = cell_at(arguments, first_cell + slot, scratch + slot * strides.slot);
      cell.staged_tangent = staged_tangents + slot / copies * staged_numbers;
      body(cell, slow, fast);
    });
  }
  template <class Map>
  KILN_INLINE void for_points(const ElementArguments&, const auto& body) const {
    for_lines<1, points_y>([&](const Cell& cell, int, int point) { body(cell, Map(arguments, cell, 0, 0), point); });
  }
  KILN_INLINE void wait() const { barrier(); }

  /// Starts to bring the block's part of an array into the cache.
  KILN_INLINE void prefetch(const void* array, long bytes_per_item) const {
    const long at = 128 * thread_index();
    if (at < items() * bytes_per_item)
      kernel::prefetch(static_cast<const char*>(array) + first_item() * bytes_per_item + at);
  }

  /// A block that stages has all the copies of its items, and their tangents are pairs of numbers.
  KILN_INLINE void start_staging() const {
    if constexpr (staged_numbers > 0) {
      constexpr int step = staged_numbers * sizeof(Scalar) % 16 == 0 ? 16 / sizeof(Scalar) : 2;
      const Scalar* from = static_cast<const Scalar*>(arguments.bindings[0].values) + first_item() * staged_numbers;
      for (const int i : block_points(items() * (staged_numbers / step))) {
        start_copy<step * sizeof(Scalar)>(staged_tangents + i * step, from + i * step);
      }
    }
  }
  KILN_INLINE void finish_staging() const {
    if constexpr (staged_numbers > 0) finish_copies();
  }

 private:
  KILN_INLINE long first_item() const { return arguments.first_item + first_cell / copies; }
  KILN_INLINE int items() const { return cells / copies; }
};

#endif

/// Calls work(team) until all items are done.
template <class Work>
KILN_INLINE void for_teams(const ElementArguments& arguments, const Work& work) {
  const unsigned cells = (arguments.items + interleave - 1) / interleave * interleave * copies;
#if KILN_GPU
  if constexpr (scratch_place == Scratch::local) {
    Real scratch[strides.slot];
    const Cell cell = cell_at(arguments, block_index() * thread_count() + thread_index(), scratch);
    if (cell.live_lanes > 0) work(Solo{cell});
  } else if constexpr (scratch_place == Scratch::shared) {
    const unsigned slots = thread_count() / Block::threads_per_cell, first = block_index() * slots;
    const ElementScratch<Real> layout(strides, slots, slots / copies * staged_numbers);
    work(Block{arguments, first, cells - first < slots ? cells - first : slots, shared(layout.slots),
               shared(layout.tangent)});
  } else {
    Real* scratch = static_cast<Real*>(arguments.global_scratch) + static_cast<long>(block_index()) * strides.slot;
    for (unsigned first = block_index(); first < cells; first += block_count()) {
      work(Block{arguments, first, 1, scratch});
      barrier();
    }
  }
#else
  Real in_registers[scratch_place == Scratch::local ? strides.slot : 1];
  Real* scratch = scratch_place == Scratch::local ? in_registers : shared(ElementScratch<Real>(strides, 1, 0).slots);
  for (unsigned number = 0; number < cells; number += lanes) work(Solo{cell_at(arguments, number, scratch)});
#endif
}

}  // namespace kiln::kernel
