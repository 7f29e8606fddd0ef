#pragma once

#include <unordered_map>
#include <vector>

#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal {

/// Finds things by their numbers in a file, which may leave gaps of any size.
class TagTable {
 public:
  static constexpr Index absent = -1;

  /// `bytes` is the size of the text that lists them, which bounds the memory that the table takes.
  explicit TagTable(Size bytes);

  Index find(Size tag) const;
  void set(Size tag, Index place);

 private:
  Size highest_dense_;
  std::vector<Index> dense_;
  std::unordered_map<Size, Index> sparse_;
};

class NodeTable : public TagTable {
 public:
  using TagTable::TagTable;

  /// Returns the node's place in `nodes`, which it joins if it is new. An error does not say where in the file it is.
  Index add(Size tag, const Place& place, std::vector<Place>& nodes);
};

constexpr Index most_file_nodes = 1 << 30;

/// An error that does not say where in the file the node is.
void require_usable_place(Size tag, const Place& place);

}  // namespace kiln::internal
