#include "kiln/mesh/cells/entity_counts.hpp"

#include <algorithm>
#include <array>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

// [j][k]: how many entities of dimension k lie inside one of dimension j, once that is cut up.
using Cuts = std::array<std::array<double, 4>, 4>;

constexpr Cuts halved_cubes{{{1}, {1, 2}, {1, 4, 4}, {1, 6, 12, 8}}};
constexpr Cuts halved_simplices{{{1}, {1, 2}, {0, 3, 4}, {0, 1, 8, 8}}};
constexpr Cuts simplices_into_cubes{{{1}, {1, 2}, {1, 3, 3}, {1, 4, 6, 4}}};
constexpr Cuts cubes_into_simplices{{{1}, {0, 1}, {0, 1, 2}, {0, 1, 6, 6}}};

std::vector<double> after(const Cuts& cuts, const std::vector<double>& whole) {
  std::vector<double> cut(whole.size());
  for (std::size_t j = 0; j < whole.size(); ++j) {
    for (std::size_t k = 0; k <= j; ++k) cut[k] += cuts[j][k] * whole[j];
  }
  return cut;
}

std::vector<double> before(const Cuts& cuts, std::vector<double> counts) {
  for (Size j = std::ssize(counts) - 1; j >= 0; --j) {
    counts[j] /= cuts[j][j];
    for (Size k = 0; k < j; ++k) counts[k] -= cuts[j][k] * counts[j];
  }
  return counts;
}

}  // namespace

EntityCounts EntityCounts::of(const Mesh& mesh) {
  const CellType& cell = *mesh.data().cell;
  std::vector<Size> owned(cell.dimension + 1);
  for (int entity = 0; entity < cell.entity_count(); ++entity) {
    owned[cell.entities[entity].dimension] +=
        std::ranges::count_if(mesh.data().owned.all(), [&](std::uint32_t mask) { return (mask >> entity & 1) != 0; });
  }
  mesh.communicator().reduce<Size>(owned, MPI_SUM);
  return {&cell, {owned.begin(), owned.end()}};
}

EntityCounts EntityCounts::of(const Box& box) {
  const int dimension = static_cast<int>(box.elements.size());
  std::vector<double> counts(dimension + 1);
  counts[0] = 1;
  for (int d = 0; d < dimension; ++d) {
    const double lines = static_cast<double>(box.elements[d]), points = lines + (box.periodic[d] ? 0 : 1);
    for (int k = d + 1; k >= 0; --k) counts[k] = counts[k] * points + (k > 0 ? counts[k - 1] * lines : 0);
  }
  if (box.simplices) return {&CellType::simplex(dimension), after(cubes_into_simplices, counts)};
  return {&CellType::cube(dimension), counts};
}

double EntityCounts::nodes(double degree) const {
  double sum = 0;
  for (int k = 0; k <= cell->dimension; ++k) {
    sum += counts[k] * cell->entities[cell->entities_of_dimension(k).front()].inner_nodes(degree);
  }
  return sum;
}

EntityCounts EntityCounts::refined(int times) const {
  const Cuts& cuts = cell->is_product ? halved_cubes : halved_simplices;
  EntityCounts result = *this;
  for (; times > 0; --times) result.counts = after(cuts, result.counts);
  for (; times < 0; ++times) result.counts = before(cuts, result.counts);
  return result;
}

EntityCounts EntityCounts::before_splitting() const {
  return {&CellType::simplex(cell->dimension), before(simplices_into_cubes, counts)};
}

}  // namespace kiln::internal
