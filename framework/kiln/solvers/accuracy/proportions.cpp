#include "kiln/solvers/accuracy/proportions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "kiln/mesh/geometry.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::internal {
namespace {

/// Of the edges that meet in the element's first corner.
std::array<double, 3> edge_lengths(const Mesh& mesh, Index element) {
  const int dimension = mesh.dimension(), degree = mesh.geometry_degree();
  const std::span<const double> nodes = mesh.nodes(element);
  std::array<double, 3> lengths{};
  for (int d = 0; d < dimension; ++d) {
    const Size end = degree * power(degree + 1, d) * dimension;
    for (int c = 0; c < dimension; ++c) lengths[d] += (nodes[end + c] - nodes[c]) * (nodes[end + c] - nodes[c]);
    lengths[d] = std::sqrt(lengths[d]);
  }
  return lengths;
}

}  // namespace

Proportions::Proportions(const Space& space) {
  const int dimension = space.dimension();
  if (!space.shared_nodes()->mesh) {
    resolution = std::pow(space.runtime().communicator().max(space.size()), 1.0 / dimension);
    return;
  }
  const Mesh& mesh = space.mesh();
  double shortest = std::numeric_limits<double>::infinity(), volume = 0;
  for (Index element = 0; element < mesh.elements(); ++element) {
    const std::array<double, 3> all = edge_lengths(mesh, element);
    const std::span lengths = std::span(all).first(dimension);
    const auto [least, most] = std::ranges::minmax(lengths);
    shortest = std::min(shortest, least);
    aspect = std::max(aspect, most / least);
    volume += std::accumulate(lengths.begin(), lengths.end(), 1.0, std::multiplies());
  }
  const Communicator& ranks = mesh.communicator();
  aspect = ranks.max(aspect);

  const auto [lower, upper] = bounding_box(mesh);
  std::vector<double> extents(dimension);
  for (int d = 0; d < dimension; ++d) extents[d] = upper[d] - lower[d];
  std::ranges::sort(extents, std::greater());
  resolution = extents[0] * space.degree() / ranks.min(shortest);
  const double thickness =
      ranks.sum(volume) / std::accumulate(extents.begin(), extents.end() - 1, 1.0, std::multiplies());
  // The sum's last bits depend on the partition, and a whole power of two does not.
  slenderness = std::exp2(std::round(std::log2(extents[0] / thickness)));
}

}  // namespace kiln::internal
