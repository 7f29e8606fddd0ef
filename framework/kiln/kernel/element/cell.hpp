// One slot of a kernel's scratch: the item that it works on, and the lines that it holds.
#pragma once

#include "kiln/kernel/element/contraction.hpp"

namespace kiln::kernel {

/// What one slot of scratch works on: an item, or on the CPU one item in each SIMD lane.
struct Cell {
  int item;
  int copy;
  int live_lanes;  ///< Lanes past the last item repeat it, and their results are dropped.
  Real* scratch;
  const Real* staged = nullptr;  ///< The item's numbers of `staged_binding`.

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

template <int N, int Stride>
KILN_INLINE Line<N> read_line(const Real* from) {
  return make_vec<N>([&](int i) { return from[i * Stride]; });
}

template <int Stride, int N>
KILN_INLINE void write_line(Real* to, const Line<N>& line) {
  repeat<N>([&](int i) { to[i * Stride] = line[i]; });
}

}  // namespace kiln::kernel
