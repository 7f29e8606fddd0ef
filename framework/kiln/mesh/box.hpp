#pragma once

#include <array>
#include <vector>

#include "kiln/mesh/mesh.hpp"

namespace kiln {

struct Box {
  /// The count in each direction. Its length, 1 to 3, is the dimension.
  std::vector<Size> elements;
  std::array<double, 3> lower{0, 0, 0}, upper{1, 1, 1};
  std::array<bool, 3> periodic{};
  /// Kershaw's distortion of the vertices: above 0, and at most 1, which is none.
  double kershaw = 1;
  /// Cuts each square into two triangles, or each cube into six tetrahedra, round its diagonal from lower to upper.
  bool simplices = false;
};

/// Element ids run with x fastest, and each rank makes only its own brick. The boundaries are xmin, xmax, ymin and so
/// on, numbered from 1; a periodic direction has none. Collective.
Mesh box_mesh(const Communicator& comm, const Box& box);

namespace internal {
/// The same, but what lies across a periodic face is a ghost even on its own rank, as if the box were one of many.
Mesh looped_box_mesh(const Communicator& comm, const Box& box);
}  // namespace internal

}  // namespace kiln
