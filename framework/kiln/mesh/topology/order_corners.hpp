#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kiln/mesh/readers/whole_mesh.hpp"

namespace kiln::internal {

/// Row i becomes the old row order[i]. `copy` is reused between calls.
template <class T>
void permute(std::span<T> values, const std::vector<int>& order, std::vector<T>& copy) {
  const Size width = std::ssize(values) / std::ssize(order);
  copy.assign(values.begin(), values.end());
  for (Size i = 0; i < std::ssize(order); ++i) std::copy_n(&copy[order[i] * width], width, &values[i * width]);
}

/// Renumbers the corners of cells of any types so that their volumes are positive, and so that refining cuts each
/// tetrahedron along its shortest diagonal. Returns [element]: whether it was mirrored.
std::vector<char> order_corners(WholeMesh& whole);

}  // namespace kiln::internal
