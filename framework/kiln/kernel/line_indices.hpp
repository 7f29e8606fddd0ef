#pragma once

namespace kiln::kernel {

/// The indices of a line of a hexahedron's nodes. Those between its ends lie on one edge, face or interior, whose nodes
/// are numbered evenly. So one load gives them all.
struct alignas(16) LineIndices {
  int first, second, step, last;

  constexpr int at(int node, int nodes) const {
    return node == 0 ? first : node == nodes - 1 ? last : second + (node - 1) * step;
  }
};

}  // namespace kiln::kernel
