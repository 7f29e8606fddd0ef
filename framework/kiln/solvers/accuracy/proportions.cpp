#include "kiln/solvers/accuracy/proportions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::internal {
namespace {

/// Of the edges that meet in the element's first corner.
std::array<double, 3> edge_lengths(const Mesh& mesh, Index element) {
  const int dimension = mesh.dimension(), degree = mesh.geometry_degree();
  const std::span<const double> nodes = mesh.nodes(element);
  const CellType& cell = mesh.data().cell(element);
  std::array<double, 3> lengths{};
  for (int d = 0; d < dimension; ++d) {
    const Size end = cell.corner_node(cell.entities[cell.inside].end_of_axis(d), degree) * dimension;
    for (int c = 0; c < dimension; ++c) lengths[d] += (nodes[end + c] - nodes[c]) * (nodes[end + c] - nodes[c]);
    lengths[d] = std::sqrt(lengths[d]);
  }
  return lengths;
}

/// Of one element, or of several.
struct Sizes {
  double shortest = std::numeric_limits<double>::infinity(), aspect = 1, volume = 0;

  void merge(const Sizes& other) {
    shortest = std::min(shortest, other.shortest);
    aspect = std::max(aspect, other.aspect);
    volume += other.volume;
  }
};

Sizes sizes_of(const Mesh& mesh, Index element) {
  const std::array<double, 3> all = edge_lengths(mesh, element);
  const std::span lengths = std::span(all).first(mesh.dimension());
  const auto [least, most] = std::ranges::minmax(lengths);
  const CellType& cell = mesh.data().cell(element);
  const double share_of_box = cell.is_product ? 1 : cell.volume;
  return {least, most / least, std::accumulate(lengths.begin(), lengths.end(), share_of_box, std::multiplies())};
}

}  // namespace

Proportions::Proportions(const Space& space) {
  const int dimension = space.dimension();
  if (!space.shared_nodes()->mesh) {
    resolution = std::pow(space.runtime().communicator().max(space.size()), 1.0 / dimension);
    return;
  }
  const Mesh& mesh = space.mesh();
  const auto of_piece = [&](Size begin, Size end) {
    Sizes piece;
    for (Size element = begin; element < end; ++element) piece.merge(sizes_of(mesh, static_cast<Index>(element)));
    return piece;
  };
  Sizes all;
  for (const Sizes& piece : results_of_ranges("proportions", mesh.elements(), of_piece)) all.merge(piece);
  const Communicator& ranks = mesh.communicator();
  aspect = ranks.max(all.aspect);

  const auto [lower, upper] = bounding_box(mesh);
  std::vector<double> extents(dimension);
  for (int d = 0; d < dimension; ++d) extents[d] = upper[d] - lower[d];
  std::ranges::sort(extents, std::greater());
  resolution = extents[0] * space.degree() / ranks.min(all.shortest);
  const double thickness =
      ranks.sum(all.volume) / std::accumulate(extents.begin(), extents.end() - 1, 1.0, std::multiplies());
  // The sum's last bits depend on the partition, and a whole power of two does not.
  slenderness = std::exp2(std::round(std::log2(extents[0] / thickness)));
}

}  // namespace kiln::internal
