#include "kiln/mesh/topology/order_corners.hpp"

#include <algorithm>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/cells/determinants.hpp"

namespace kiln::internal {
namespace {

// The old number of what then stands at each place.
struct Renumbering {
  // See Element::turned.
  Renumbering(const Element& element, const std::vector<int>& frame)
      : corners(Element(element.cell(), 1).turned(frame)), nodes(element.turned(frame)) {}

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

// Exchanges x and y.
Renumbering mirror_of(const Element& element) {
  const CellType::Entity& inside = element.cell().entities[element.cell().inside];
  return {element, inside.dimension == 2 ? std::vector{0, 2, 1} : std::vector{0, 2, 1, inside.end_of_axis(2)}};
}

}  // namespace

std::vector<char> order_corners(WholeMesh& whole) {
  const PerCell<Element> elements = elements_of(whole.cells, whole.geometry_degree);
  const PerCell determinants(whole.cells, [&](const CellType& cell) { return DenseDeterminants(elements[cell.kind]); });
  const PerCell mirrors(whole.cells, [&](const CellType& cell) { return mirror_of(elements[cell.kind]); });
  const Element tetrahedron(CellType::simplex(3), whole.geometry_degree);
  const std::vector<Renumbering> rotations{
      {tetrahedron, {0, 1, 2, 3}}, {tetrahedron, {1, 2, 0, 3}}, {tetrahedron, {2, 0, 1, 3}}};

  std::vector<char> is_mirrored(whole.elements());
  for_ranges("corner order", whole.elements(), [&](Size begin, Size end) {
    std::vector<GlobalIndex> corner_copy;
    std::vector<double> node_copy;
    for (Size e = begin; e < end; ++e) {
      const CellKind kind = whole.kinds[e];
      const std::span<double> nodes = whole.nodes_of(e);
      const auto renumber = [&](const Renumbering& to) {
        permute(whole.corners_of(e), to.corners, corner_copy);
        permute(nodes, to.nodes, node_copy);
      };
      is_mirrored[e] = determinants[kind].of(nodes).integral < 0;
      if (is_mirrored[e] != 0) renumber(mirrors[kind]);
      const auto diagonal = [&](const Renumbering& to) { return diagonal_squared(tetrahedron, nodes, to); };
      if (kind == CellKind::tetrahedron) renumber(*std::ranges::min_element(rotations, {}, diagonal));
    }
  });
  return is_mirrored;
}

}  // namespace kiln::internal
