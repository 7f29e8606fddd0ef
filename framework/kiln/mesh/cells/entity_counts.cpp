#include "kiln/mesh/cells/entity_counts.hpp"

#include <algorithm>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

using Counts = std::array<double, cell_kinds>;
// [j][k]: how many entities of kind k lie inside one of kind j, once that is cut up.
using Cuts = std::array<Counts, cell_kinds>;

// clang-format off
constexpr Cuts halved{{{1},
                       {1, 2},
                       {0, 3, 4},
                       {1, 4, 0, 4},
                       {0, 1, 8, 0, 8},
                       {0, 4, 12, 1, 4, 6},
                       {0, 3, 4, 6, 0, 0, 8},
                       {1, 6, 0, 12, 0, 0, 0, 8}}};
constexpr Cuts into_cubes{{{1},
                           {1, 2},
                           {1, 3, 0, 3},
                           {1, 4, 0, 4},
                           {1, 4, 0, 6, 0, 0, 0, 4},
                           {},
                           {1, 5, 0, 9, 0, 0, 0, 6},
                           {1, 6, 0, 12, 0, 0, 0, 8}}};
// clang-format on
constexpr Cuts cubes_into_simplices{{{1}, {0, 1}, {}, {0, 1, 2}, {}, {}, {}, {0, 1, 6, 0, 6}}};

int dimension_of(int kind) { return kind == 0 ? 0 : CellType::of(static_cast<CellKind>(kind)).dimension; }
int cube_of(int dimension) { return dimension == 0 ? 0 : static_cast<int>(CellType::cube(dimension).kind); }

Counts after(const Cuts& cuts, const Counts& whole) {
  Counts cut{};
  for (int j = 0; j < cell_kinds; ++j) {
    for (int k = 0; k < cell_kinds; ++k) cut[k] += cuts[j][k] * whole[j];
  }
  return cut;
}

Counts before_halving(Counts counts) {
  for (int j = cell_kinds - 1; j >= 0; --j) {
    counts[j] /= halved[j][j];
    for (int k = 0; k < j; ++k) counts[k] -= halved[j][k] * counts[j];
  }
  return counts;
}

}  // namespace

EntityCounts EntityCounts::of(const Mesh& mesh) {
  std::array<Size, cell_kinds> owned{};
  for (Index e = 0; e < mesh.elements(); ++e) {
    std::uint32_t mask = mesh.owned_entities(e);
    for (const CellType::Entity& entity : mesh.data().cell(e).entities) {
      owned[static_cast<int>(entity.kind)] += mask & 1;
      mask >>= 1;
    }
  }
  mesh.communicator().reduce<Size>(owned, MPI_SUM);
  EntityCounts result{mesh.dimension()};
  std::ranges::copy(owned, result.counts.begin());
  return result;
}

EntityCounts EntityCounts::of(const Box& box) {
  const int dimension = static_cast<int>(box.elements.size());
  Counts counts{1};
  for (int d = 0; d < dimension; ++d) {
    const double lines = static_cast<double>(box.elements[d]), points = lines + (box.periodic[d] ? 0 : 1);
    for (int k = d + 1; k >= 0; --k) {
      counts[cube_of(k)] = counts[cube_of(k)] * points + (k > 0 ? counts[cube_of(k - 1)] * lines : 0);
    }
  }
  return {dimension, box.simplices ? after(cubes_into_simplices, counts) : counts};
}

CellTypes EntityCounts::cells() const {
  CellTypes types;
  for (int kind = 0; kind < cell_kinds; ++kind) {
    if (dimension_of(kind) == dimension && counts[kind] > 0) types.add(CellType::of(static_cast<CellKind>(kind)));
  }
  return types;
}

double EntityCounts::elements() const {
  double sum = 0;
  for (const CellType* cell : cells()) sum += counts[static_cast<int>(cell->kind)];
  return sum;
}

double EntityCounts::nodes(double degree) const {
  double sum = 0;
  for (int kind = 0; kind < cell_kinds; ++kind) sum += counts[kind] * inner_nodes(static_cast<CellKind>(kind), degree);
  return sum;
}

EntityCounts EntityCounts::refined(int times) const {
  EntityCounts result = *this;
  for (; times > 0; --times) result.counts = after(halved, result.counts);
  for (; times < 0; ++times) result.counts = before_halving(result.counts);
  return result;
}

EntityCounts EntityCounts::before_splitting(const std::vector<double>& unsplit) const {
  EntityCounts whole{dimension};
  std::ranges::copy(unsplit, whole.counts.begin());
  // Below the cells, what the counts so far leave unexplained comes from triangles, then edges, then vertices.
  for (int k = dimension - 1; k >= 0; --k) {
    const int cube = cube_of(k), simplex = k == 0 ? 0 : static_cast<int>(CellType::simplex(k).kind);
    whole.counts[simplex] = (counts[cube] - after(into_cubes, whole.counts)[cube]) / into_cubes[simplex][cube];
  }
  return whole;
}

}  // namespace kiln::internal
