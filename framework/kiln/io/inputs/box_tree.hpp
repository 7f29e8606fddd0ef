#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/preimage.hpp"

namespace kiln::internal {

/// One that any other replaces when they are joined.
inline Bounds empty_bounds() {
  constexpr double far = std::numeric_limits<double>::max();
  return {{far, far, far}, {-far, -far, -far}};
}

inline void include(Bounds& box, const Bounds& other) {
  for (int d = 0; d < 3; ++d) {
    box.lower[d] = std::min(box.lower[d], other.lower[d]);
    box.upper[d] = std::max(box.upper[d], other.upper[d]);
  }
}

inline bool overlap(const Bounds& a, const Bounds& b) {
  const auto along = [&](int d) { return a.lower[d] <= b.upper[d] && b.lower[d] <= a.upper[d]; };
  return along(0) && along(1) && along(2);
}

/// A bounding volume hierarchy, halved at the median of each part's longest direction.
class BoxTree {
 public:
  explicit BoxTree(std::vector<Bounds> boxes) : boxes_(std::move(boxes)), order_(boxes_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    build(0, order_);
  }

  const Bounds& box(Size number) const { return boxes_[number]; }

  /// Sets `found` to the numbers of the boxes that meet this one, in no order.
  void find(const Bounds& box, std::vector<Size>& found) const {
    found.clear();
    find(0, order_, box, found);
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  void build(std::size_t node, std::span<Size> range) {
    Bounds all = empty_bounds();
    for (const Size number : range) include(all, boxes_[number]);
    if (node >= nodes_.size()) nodes_.resize(node + 1);
    nodes_[node] = all;
    if (range.size() <= leaf_size) return;
    const int d = std::ranges::max({0, 1, 2}, {}, [&](int c) { return all.upper[c] - all.lower[c]; });
    const std::size_t middle = range.size() / 2;
    std::ranges::nth_element(range, range.begin() + middle, {},
                             [&](Size number) { return boxes_[number].lower[d] + boxes_[number].upper[d]; });
    build(2 * node + 1, range.first(middle));
    build(2 * node + 2, range.subspan(middle));
  }

  void find(std::size_t node, std::span<const Size> range, const Bounds& box, std::vector<Size>& found) const {
    if (!overlap(nodes_[node], box)) return;
    if (range.size() <= leaf_size) {
      std::ranges::copy_if(range, std::back_inserter(found), [&](Size number) { return overlap(boxes_[number], box); });
      return;
    }
    find(2 * node + 1, range.first(range.size() / 2), box, found);
    find(2 * node + 2, range.subspan(range.size() / 2), box, found);
  }

  std::vector<Bounds> boxes_, nodes_;  ///< Node n has the children 2n + 1 and 2n + 2.
  std::vector<Size> order_;
};

}  // namespace kiln::internal
