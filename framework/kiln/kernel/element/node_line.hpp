// The element restriction: a line of an item's nodes along z, read from a vector or added to one.
#pragma once

#include "kiln/kernel/element/memory_access.hpp"
#include "kiln/kernel/element/team.hpp"
#include "kiln/kernel/line_indices.hpp"

namespace kiln::kernel {

template <class Stored, Access How, int Components, bool IsCopied, int NodesX, int NodesY, int NodesZ>
class NodeLine {
 public:
  KILN_INLINE NodeLine(const ElementArguments& arguments, const Binding& binding, const Cell& cell, int j, int i)
      : values_(static_cast<Stored*>(binding.values)), stride_(binding.component_stride), live_lanes_(cell.live_lanes) {
    const int copy = IsCopied ? cell.copy : 0, node = j * NodesX + i;
    if constexpr (How == Access::direct) {
      values_ += cell.start((IsCopied ? copies : Components) * nodes) + (copy * nodes + node) * interleave;
    } else if constexpr (How == Access::unit) {
      unit_entry_ = arguments.unit_entry - (copy * nodes + node);
    } else if constexpr (How == Access::by_lines) {
      values_ += copy * stride_;
      line_ = reinterpret_cast<const LineIndices*>(binding.nodes)[cell.start(layer) + node];
    } else {
      values_ += copy * stride_;
      indices_ = binding.nodes + cell.start(nodes) + node * interleave;
    }
  }

  KILN_INLINE Real read(int component, int k) const {
    if constexpr (How == Access::direct) {
      return load(values_ + (component * nodes + k * layer) * interleave);
    } else if constexpr (How == Access::unit) {
      return component * nodes + k * layer == unit_entry_ ? 1 : 0;
    } else {
      const Stored* from = values_ + component * stride_;
      return Real::by_lane([&](int lane) {
        const int at = index(k, lane);
        return How == Access::owned && at < 0 ? Stored{0} : read_only(from + at);
      });
    }
  }

  /// `left_out` has a bit for each lane that adds nothing.
  KILN_INLINE void write(int component, const Vec<Real, NodesZ>& line, unsigned left_out = 0) const {
    if constexpr (How == Access::direct) {
      repeat<NodesZ>([&](int k) { store(values_ + (component * nodes + k * layer) * interleave, line[k]); });
    } else {
      Stored* to = values_ + component * stride_;
      KILN_NO_UNROLL for (int lane = 0; lane < (lanes == 1 ? 1 : live_lanes_); ++lane) {
        if ((left_out >> lane & 1) != 0) continue;
        repeat<NodesZ>([&](int k) {
          const int at = index(k, lane);
          if (How != Access::owned || at >= 0) add_shared(to + at, static_cast<Stored>(line[k].lane(lane)));
        });
      }
    }
  }

  /// Starts to bring the values at one node into the cache. It reads their indices, so it also asks for those that the
  /// same call will read a batch later, with the rest of their line along x.
  KILN_INLINE void look_ahead(int k) const {
    prefetch(indices_ + (nodes + k * layer - (NodesX - 1)) * interleave, NodesX * interleave * long{sizeof(int)});
    repeat<lanes>(
        [&](int lane) { repeat<Components>([&](int c) { prefetch(values_ + c * stride_ + index(k, lane)); }); });
  }

 private:
  static constexpr int layer = NodesX * NodesY, nodes = layer * NodesZ;

  KILN_INLINE int index(int k, int lane) const {
    return How == Access::by_lines ? line_.at(k, NodesZ) : read_only(indices_ + k * layer * interleave + lane);
  }

  Stored* values_;
  long stride_;
  int live_lanes_;
  const int* indices_ = nullptr;
  LineIndices line_{};
  int unit_entry_ = 0;  ///< Counted from this line's first node.
};

}  // namespace kiln::kernel
