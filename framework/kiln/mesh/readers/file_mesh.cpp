#include "kiln/mesh/readers/file_mesh.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/error.hpp"

namespace kiln::internal {

bool FileMesh::has(CellKind kind) const {
  return std::ranges::any_of(blocks, [&](const ElementBlock& block) { return block.type->shape->kind == kind; });
}

int FileMesh::dimension() const {
  int highest = 0;
  for (const ElementBlock& block : blocks) highest = std::max(highest, block.dimension());
  return highest;
}

void require_full_dimension(const FileMesh& file, std::string_view advice) {
  const int dimension = file.dimension();
  if (dimension == 0) throw InputError("{} has only points. {}", file.name, advice);
  Place spread{};
  const Place* first = nullptr;
  for (const ElementBlock& block : file.blocks) {
    if (block.dimension() < dimension || dimension == 3) continue;
    for (const Index node : block.nodes) {
      if (first == nullptr) first = &file.nodes[node];
      for (int d = 0; d < 3; ++d) spread[d] = std::max(spread[d], std::abs(file.nodes[node][d] - (*first)[d]));
    }
  }
  constexpr double flatness = 1e-9;  // As a share of the mesh's size.
  for (int d = dimension; d < 3; ++d) {
    if (spread[d] <= flatness * std::ranges::max(spread)) continue;
    throw InputError("{} has only {}. {}", file.name,
                     dimension == 1 ? "lines, and they do not all run along x"
                                    : "surfaces, and they do not lie in one plane of constant z",
                     advice);
  }
}

}  // namespace kiln::internal
