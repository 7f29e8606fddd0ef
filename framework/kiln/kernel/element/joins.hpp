// Adding up the face that two hexahedra share, before the scatter.
//
// Meshes are ordered in rows along x, so most items start with the face that the item before ends with. Such an item
// *follows* that one, and hands it the lines along z on that face. They are the nodes that cost most to add to, since
// each lies in another part of a cache line.
#pragma once

#include "kiln/kernel/element/cell.hpp"
#include "kiln/kernel/element/memory_access.hpp"
#include "kiln/kernel/entry.hpp"

namespace kiln::kernel {

/// Bit 0 says whether the item follows, and the higher bits the same of the rest of its word.
KILN_INLINE unsigned followers_from(const ElementArguments& arguments, unsigned item) {
  if constexpr (!joins_faces) return 0;
  return static_cast<unsigned>(read_only(arguments.followers + item / items_in_word)) >> item % items_in_word;
}

inline constexpr int last_column = most_nodes_x - 1;

/// For the items in the lanes of a CPU's batch. A GPU's thread that does a whole element has one lane, and joins
/// nothing.
class LaneJoins {
 public:
  KILN_INLINE LaneJoins(const ElementArguments& arguments, const Cell& cell)
      : followers_(followers_from(arguments, cell.item) & ((1U << lanes) - 2)) {}

  /// The lanes that hand on their line in this column, and so do not scatter it.
  KILN_INLINE unsigned handing_on(int column) const { return column == 0 ? followers_ : 0; }

  /// The line along z that starts here in scratch, with any that it is handed.
  template <int N>
  KILN_INLINE Line<N> line_at(const Real* start, int column) const {
    Line<N> line = read_line<N, strides.plane>(start);
    if (!joins_faces || column < last_column) return line;
    const Line<N> first = read_line<N, strides.plane>(start - last_column * strides.column);
    const auto is_handed = Real::by_lane([&](int lane) { return followers_ >> (lane + 1) & 1; }) != 0;
    return make_vec<N>([&](int k) {
      const Real next = Real::by_lane([&](int lane) { return first[k].lane((lane + 1) % lanes); });
      return select(is_handed, line[k] + next, line[k]);
    });
  }

 private:
  unsigned followers_;
};

#if KILN_GPU

/// The same for the cells of a block, in which each thread scatters at most one line.
class BlockJoins {
 public:
  KILN_INLINE BlockJoins(const ElementArguments& arguments, unsigned first_cell, unsigned cells) {
    const auto [slot, row, column] = LinePlace::of(thread_index(), most_nodes_x, most_nodes_x, false);
    const unsigned later = column == 0 ? slot : slot + copies;
    const bool has_both = (column == 0 || column == last_column) && later >= copies && later < cells;
    followers_ = has_both ? followers_from(arguments, arguments.first_item + (first_cell + later) / copies) : 0;
  }

  KILN_INLINE unsigned handing_on(int column) const { return column == 0 ? followers_ & 1 : 0; }

  template <int N>
  KILN_INLINE Line<N> line_at(const Real* start, int column) const {
    Line<N> line = read_line<N, strides.plane>(start);
    if (column > 0 && (followers_ & 1) != 0) {
      line += read_line<N, strides.plane>(start + copies * strides.slot - last_column * strides.column);
    }
    return line;
  }

 private:
  unsigned followers_;
};

#endif

}  // namespace kiln::kernel
