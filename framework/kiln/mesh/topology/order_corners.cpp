#include "kiln/mesh/topology/order_corners.hpp"

#include <algorithm>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/cells/determinants.hpp"

namespace kiln::internal {
namespace {

// The old number of what then stands at each place.
struct Renumbering {
  Renumbering(const Element& element, std::vector<int> order)
      : corners(std::move(order)), nodes(element.turned(corners)) {}

  std::vector<int> corners, nodes;
};

// Of the line from the middle of edge 0-2 to that of edge 1-3, once a tetrahedron is so renumbered.
double diagonal_squared(const Element& element, std::span<const double> nodes, const Renumbering& renumbering) {
  double sum = 0;
  for (int d = 0; d < 3; ++d) {
    const auto x = [&](int k) {
      return nodes[element.cell().corner_node(renumbering.corners[k], element.degree()) * 3 + d];
    };
    const double along = (x(0) - x(1)) + (x(2) - x(3));
    sum += along * along;
  }
  return sum;
}

}  // namespace

std::vector<char> order_simplex_corners(WholeMesh& whole) {
  const Element element(whole.cell(), whole.geometry_degree);
  const SimplexDeterminants determinants(element);
  const Size dimension = whole.dimension, width = element.size() * dimension;
  const Renumbering mirror(element, dimension == 2 ? std::vector{0, 2, 1} : std::vector{0, 2, 1, 3});
  std::vector<Renumbering> rotations;
  if (dimension == 3) rotations = {{element, {0, 1, 2, 3}}, {element, {1, 2, 0, 3}}, {element, {2, 0, 1, 3}}};

  std::vector<char> is_mirrored(whole.elements());
  for_ranges("corner order", whole.elements(), [&](Size begin, Size end) {
    std::vector<GlobalIndex> corner_copy;
    std::vector<double> node_copy;
    for (Size e = begin; e < end; ++e) {
      const std::span nodes = std::span(whole.nodes).subspan(e * width, width);
      const auto renumber = [&](const Renumbering& to) {
        permute(std::span(whole.corners).subspan(e * (dimension + 1), dimension + 1), to.corners, corner_copy);
        permute(nodes, to.nodes, node_copy);
      };
      is_mirrored[e] = determinants.of(nodes).integral < 0;
      if (is_mirrored[e] != 0) renumber(mirror);
      const auto diagonal = [&](const Renumbering& to) { return diagonal_squared(element, nodes, to); };
      if (!rotations.empty()) renumber(*std::ranges::min_element(rotations, {}, diagonal));
    }
  });
  return is_mirrored;
}

}  // namespace kiln::internal
