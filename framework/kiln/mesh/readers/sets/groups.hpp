// Groups from the sets that Exodus and Abaqus files hold.
#pragma once

#include <array>

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal {

/// Turns one set into a group for each dimension among its members. A node set is always one group.
class GroupBuilder {
 public:
  GroupBuilder(FileMesh& file, Group set) : file_(file), set_(std::move(set)) {}

  void add(ElementPlace element);
  /// A vertex, edge or face of an element, by the corners round it.
  void add(ElementPlace element, const std::vector<int>& corners);
  /// An empty set is a group too, or a deck that names it might get a region of the same name or number.
  void add_empty(int dimension) { group_of(dimension); }

 private:
  int group_of(int dimension);

  FileMesh& file_;
  Group set_;
  std::array<int, 4> groups_{-1, -1, -1, -1};  // By dimension.
  std::array<int, 4> blocks_{-1, -1, -1, -1};  // Of vertices, edges and faces, by their count of corners.
};

/// A file may give a side set and a node set one name or number, but a deck must tell them apart. The later group gets
/// another, with a notice. Regions are looked up on their own, so they only clash with each other.
void tell_groups_apart(FileMesh& file, const Log& log);

}  // namespace kiln::internal
