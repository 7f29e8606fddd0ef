#include "kiln/io/vtk/cell_regions.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::internal {

CellRegions::CellRegions(const Mesh& mesh) : numbers(mesh.elements()) {
  std::vector<const Group*> regions;
  std::vector<Size> sizes;
  for (const Group& group : mesh.groups()) {
    if (group.dimension != mesh.dimension()) continue;
    regions.push_back(&group);
    sizes.push_back(std::ssize(group.parts));
    if (!group.name.empty()) names.emplace(group.number, group.name);
  }
  mesh.communicator().reduce<Size>(sizes, MPI_SUM);
  std::vector<std::size_t> order(regions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t r) { return std::pair(sizes[r], regions[r]->number); });
  for (const std::size_t r : order) {
    for (const ElementPart& part : regions[r]->parts) numbers[part.element] = regions[r]->number;
  }
}

}  // namespace kiln::internal
