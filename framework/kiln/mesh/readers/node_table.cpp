#include "kiln/mesh/readers/node_table.hpp"

#include <cmath>

#include "kiln/core/error.hpp"

namespace kiln::internal {

// A node or an element takes at least this much of a file, so higher tags must leave gaps.
constexpr Size least_item_bytes = 8;

TagTable::TagTable(Size bytes) : highest_dense_(bytes / least_item_bytes) {}

Index TagTable::find(Size tag) const {
  if (tag >= 0 && tag < std::ssize(dense_)) return dense_[tag];
  const auto found = sparse_.find(tag);
  return found == sparse_.end() ? absent : found->second;
}

void TagTable::set(Size tag, Index place) {
  if (tag < 0 || tag > highest_dense_) {
    sparse_[tag] = place;
    return;
  }
  if (tag >= std::ssize(dense_)) dense_.resize(tag + 1, absent);
  dense_[tag] = place;
}

Index NodeTable::add(Size tag, const Place& place, std::vector<Place>& nodes) {
  require_usable_place(tag, place);
  if (const Index known = find(tag); known != absent) {
    if (nodes[known] != place) throw InputError("Node {} is listed twice, in different places.", tag);
    return known;
  }
  const auto index = static_cast<Index>(nodes.size());
  if (index == most_file_nodes) {
    throw InputError("Kiln reads at most {} nodes from a file. Refine a coarser mesh instead.", index);
  }
  nodes.push_back(place);
  set(tag, index);
  return index;
}

void require_usable_place(Size tag, const Place& place) {
  constexpr double farthest = 1e100;  // Its cube is finite.
  for (const double x : place) {
    if (!(std::abs(x) <= farthest)) throw InputError("Node {} has the coordinate {}.", tag, x);
  }
}

}  // namespace kiln::internal
