// How items and their lines are handed out: the only part of the element kernel that knows of threads.
#pragma once

#include "kiln/kernel/element/clearing.hpp"
#include "kiln/kernel/element/joins.hpp"
#include "kiln/kernel/element/staging.hpp"

namespace kiln::kernel {

/// Calls body(start in scratch) for each line along y, in the order of the team's `for_lines`.
template <int NodesX>
KILN_INLINE void for_y_lines_in_order(const auto& team, const auto& body) {
  team.template for_lines<points_z, NodesX>(
      [&](const Cell& cell, int k, int i) { body(cell.scratch + k * strides.plane + i * strides.column); });
}

/// One thread that does every line of a cell in turn.
struct Solo {
  Cell cell;
  LaneJoins joins;

  template <int Slow, int Fast, bool IsSwapped = false, class Body>
  KILN_INLINE void for_lines(const Body& body) const {
    constexpr bool in_registers = scratch_place == Scratch::local;
    repeat<Slow, in_registers>(
        [&](int slow) { repeat<Fast, in_registers>([&](int fast) { body(cell, slow, fast); }); });
  }
  template <int NodesX>
  KILN_INLINE void for_y_lines(const auto& body) const {
    for_y_lines_in_order<NodesX>(*this, body);
  }
  /// Calls body(cell, map, point) where each line is a point, and one map serves them all.
  template <class Map>
  KILN_INLINE void for_points(const ElementArguments& arguments, const auto& body) const {
    const Map map(arguments, cell, 0, 0);
    repeat<points_y, unrolls_points>([&](int point) { body(cell, map, point); });
  }
  KILN_INLINE void wait() const {}
  KILN_INLINE void wait_for_zeros() const {}
  /// On a CPU, starts to bring the next batch's part of an array into the cache.
  KILN_INLINE void prefetch(const void* array, long bytes_per_item) const {
    if constexpr (!KILN_GPU) {
      kernel::prefetch(static_cast<const char*>(array) + (cell.item + lanes) * bytes_per_item, lanes * bytes_per_item);
    }
  }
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
  ClearingBlock clearing;
  Staging staging{nullptr, nullptr};
  int first_y_line = y_line(0);
  BlockJoins joins{arguments, first_cell, cells};

  template <int Slow, int Fast, bool IsSwapped = false, class Body>
  KILN_INLINE void for_lines(const Body& body) const {
    repeat<(Slow * Fast + threads_per_cell - 1) / threads_per_cell, false>([&](int round) {
      const auto [slot, slow, fast] = LinePlace::of(thread_index() + round * thread_count(), Slow, Fast, IsSwapped);
      if (slot >= cells) return;
      Cell cell = cell_at(arguments, first_cell + slot, scratch + slot * strides.slot);
      cell.staged = staging.of_item((first_cell + slot) / copies - first_cell / copies);
      body(cell, slow, fast);
    });
  }
  /// These lines touch nothing but scratch, so the host may hand them out in the order with the fewest bank conflicts.
  /// A block that is short of cells works on the empty slots too, which does no harm.
  template <int NodesX>
  KILN_INLINE void for_y_lines(const auto& body) const {
    if constexpr (NodesX == most_nodes_x && has_y_lines) {
      repeat<(points_z * NodesX + threads_per_cell - 1) / threads_per_cell, false>([&](int round) {
        if (const int start = round == 0 ? first_y_line : y_line(round); start >= 0) body(scratch + start);
      });
    } else {
      for_y_lines_in_order<NodesX>(*this, body);
    }
  }
  template <class Map>
  KILN_INLINE void for_points(const ElementArguments&, const auto& body) const {
    for_lines<1, points_y>([&](const Cell& cell, int, int point) { body(cell, Map(arguments, cell, 0, 0), point); });
  }
  KILN_INLINE void wait() const { barrier(); }
  KILN_INLINE void wait_for_zeros() const {
    if constexpr (may_clear) clearing.wait();
  }

  /// Starts to bring the block's part of an array into the cache.
  KILN_INLINE void prefetch(const void* array, long bytes_per_item) const {
    const long at = cache_line_bytes * thread_index();
    if (at < items() * bytes_per_item)
      kernel::prefetch(static_cast<const char*>(array) + first_item() * bytes_per_item + at);
  }

  KILN_INLINE void start_staging() const {
    if constexpr (staged_numbers > 0) {
      const auto* all = static_cast<const Scalar*>(arguments.bindings[staged_binding].values);
      staging.start(all + first_item() * staged_numbers, items());
    }
  }
  KILN_INLINE void finish_staging() const {
    if constexpr (staged_numbers > 0) staging.finish();
  }

 private:
  static constexpr bool has_y_lines = is_product && scratch_place == Scratch::shared;

  KILN_INLINE int y_line(int round) const {
    return has_y_lines ? read_only(arguments.y_lines + round * thread_count() + thread_index()) : -1;
  }
  KILN_INLINE long first_item() const { return arguments.first_item + first_cell / copies; }
  KILN_INLINE int items() const { return (first_cell + cells - 1) / copies - first_cell / copies + 1; }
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
    if (cell.live_lanes > 0) work(Solo{cell, {arguments, cell}});
  } else if constexpr (scratch_place == Scratch::shared) {
    ClearingBlock clearing(arguments.clearing);
    if constexpr (may_clear) {
      if (clearing.clears()) return clearing.clear();
      clearing.look();
    }
    const unsigned slots = thread_count() / Block::threads_per_cell;
    const unsigned first = (may_clear ? clearing.worker() : block_index()) * slots;
    const ElementScratch<Real> layout(strides, slots, items_in_block(slots, copies) * staged_numbers);
    work(Block{arguments,
               first,
               cells - first < slots ? cells - first : slots,
               shared(layout.slots),
               clearing,
               {shared(layout.staged), shared(layout.arrival)}});
  } else {
    Real* scratch = static_cast<Real*>(arguments.global_scratch) + static_cast<long>(block_index()) * strides.slot;
    for (unsigned first = block_index(); first < cells; first += block_count()) {
      work(Block{arguments, first, 1, scratch, ClearingBlock(arguments.clearing)});
      barrier();
    }
  }
#else
  Real in_registers[scratch_place == Scratch::local ? strides.slot : 1];
  Real* scratch = scratch_place == Scratch::local ? in_registers : shared(ElementScratch<Real>(strides, 1, 0).slots);
  const Clearing& clearing = arguments.clearing;
  for (unsigned number = 0; number < cells; number += lanes) {
    if (may_clear && clearing.values != nullptr && number / lanes % copies == 0) {
      const long last = (number / lanes / copies + 1L + clearing.lead) * clearing.chunk;
      clear_nodes(clearing, number == 0 ? 0 : last - clearing.chunk, last);
    }
    const Cell cell = cell_at(arguments, number, scratch);
    work(Solo{cell, {arguments, cell}});
  }
#endif
}

}  // namespace kiln::kernel
