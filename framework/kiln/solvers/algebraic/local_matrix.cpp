#include "kiln/solvers/algebraic/local_matrix.hpp"

#include <algorithm>

namespace kiln::internal {

std::vector<double> LocalMatrix::diagonal() const {
  std::vector<double> entries(rows());
  for (Index row = 0; row < rows(); ++row) {
    for (Size k = row_starts[row]; k < row_starts[row + 1]; ++k) entries[row] += columns[k] == row ? values[k] : 0;
  }
  return entries;
}

BlockMatrix LocalMatrix::in_blocks(const Device& device, int size) const {
  const auto upload = [&](std::span<const Size> starts, std::span<const Index> indices,
                          std::span<const double> numbers) {
    const std::string label = "coarse matrix";
    return BlockMatrix{
        rows() / size,           width / size, size, size, {device, starts, label}, {device, indices, label},
        {device, numbers, label}};
  };
  if (size == 1) return upload(row_starts, columns, values);

  std::vector<Size> starts{0};
  std::vector<Index> indices, nodes;
  std::vector<double> blocks;
  for (Size first = 0; first < rows(); first += size) {
    nodes.clear();
    for (Size k = row_starts[first]; k < row_starts[first + size]; ++k) nodes.push_back(columns[k] / size);
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    indices.insert(indices.end(), nodes.begin(), nodes.end());
    blocks.resize(indices.size() * size * size);
    for (Size r = 0; r < size; ++r) {
      for (Size k = row_starts[first + r]; k < row_starts[first + r + 1]; ++k) {
        const Size entry = starts.back() + (std::ranges::lower_bound(nodes, columns[k] / size) - nodes.begin());
        blocks[(entry * size + r) * size + columns[k] % size] = values[k];
      }
    }
    starts.push_back(std::ssize(indices));
  }
  return upload(starts, indices, blocks);
}

}  // namespace kiln::internal
