#include "kiln/mesh/readers/element_types.hpp"

#include <algorithm>
#include <map>

namespace kiln::internal {
namespace {

std::vector<LatticePoint> nodes_of(const ReferenceCell& shape, int order, bool is_complete);

// The nodes inside a shape are ordered like all those of a smaller one.
std::vector<LatticePoint> inner_nodes(const ReferenceCell& shape, int order) {
  std::vector<LatticePoint> nodes;
  if (&shape == &shapes().prism) {
    for (const LatticePoint& base : inner_nodes(shapes().triangle, order)) {
      for (const LatticePoint& height : nodes_of(shapes().line, order - 2, true))
        nodes.push_back({base[0], base[1], height[0] + 1});
    }
    return nodes;
  }
  nodes = nodes_of(shape, order - shape.simplex_directions - 1, true);
  for (LatticePoint& node : nodes) {
    for (int d = 0; d < shape.dimension; ++d) ++node[d];
  }
  return nodes;
}

std::vector<LatticePoint> nodes_of(const ReferenceCell& shape, int order, bool is_complete) {
  if (order < 0) return {};
  if (order == 0) return {LatticePoint{}};
  std::vector<LatticePoint> nodes;
  // Adds the node that lies `to_second` steps from the first corner towards the second, and `to_last` towards the last.
  const auto add = [&](const std::vector<int>& corners, int to_second, int to_last) {
    const LatticePoint &first = shape.corners[corners[0]], &second = shape.corners[corners[1]],
                       &last = shape.corners[corners.back()];
    LatticePoint& node = nodes.emplace_back();
    for (int d = 0; d < 3; ++d)
      node[d] = order * first[d] + to_second * (second[d] - first[d]) + to_last * (last[d] - first[d]);
  };
  for (int c = 0; c < std::ssize(shape.corners); ++c) add({c, c}, 0, 0);
  for (const auto& edge : shape.edges) {
    for (int step = 1; step < order; ++step) add(edge, step, 0);
  }
  if (!is_complete || shape.dimension < 2) return nodes;
  for (const auto& face : shape.faces) {
    const ReferenceCell& kind = face.size() == 3 ? shapes().triangle : shapes().quadrilateral;
    for (const LatticePoint& steps : inner_nodes(kind, order)) add(face, steps[0], steps[1]);
  }
  for (const LatticePoint& node : inner_nodes(shape, order)) nodes.push_back(node);
  return nodes;
}

}  // namespace

const std::vector<std::vector<int>>& ReferenceCell::sides() const {
  static const std::vector<std::vector<int>> ends{{0}, {1}}, none;
  return *std::array{&none, &ends, &edges, &faces}.at(dimension);
}

const ReferenceCells& shapes() {
  static const ReferenceCells all{
      .point = {CellKind::point, "points", 0, 0, {{0, 0, 0}}},
      .line = {CellKind::line, "lines", 1, 1, {{0, 0, 0}, {1, 0, 0}}, {{0, 1}}},
      .triangle = {CellKind::triangle, "triangles", 2, 2, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1}, {1, 2}, {2, 0}}},
      .quadrilateral = {CellKind::quadrilateral,
                        "quadrilaterals",
                        2,
                        1,
                        {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
                        {{0, 1}, {1, 2}, {2, 3}, {3, 0}}},
      .tetrahedron = {CellKind::tetrahedron,
                      "tetrahedra",
                      3,
                      3,
                      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                      {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
                      {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}},
      .pyramid = {CellKind::pyramid,
                  "pyramids",
                  3,
                  2,
                  {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}},
                  {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 4}, {2, 3}, {2, 4}, {3, 4}},
                  {{0, 1, 4}, {3, 0, 4}, {1, 2, 4}, {2, 3, 4}, {0, 3, 2, 1}}},
      .prism = {CellKind::prism,
                "prisms",
                3,
                2,
                {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
                {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}},
      .hexahedron = {CellKind::hexahedron,
                     "hexahedra",
                     3,
                     1,
                     {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
                     {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}},
                     {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}},
  };
  return all;
}

ElementType lagrange_type(const ReferenceCell& shape, int order, bool is_complete) {
  return {&shape, order, is_complete, nodes_of(shape, order, is_complete)};
}

const ElementType& linear_type(const ReferenceCell& shape) {
  static const std::map<const ReferenceCell*, ElementType> types = [] {
    const ReferenceCells& all = shapes();
    std::map<const ReferenceCell*, ElementType> made;
    for (const auto* each : {&all.point, &all.line, &all.triangle, &all.quadrilateral, &all.tetrahedron, &all.pyramid,
                             &all.prism, &all.hexahedron}) {
      made[each] = lagrange_type(*each, 1, true);
    }
    return made;
  }();
  return types.at(&shape);
}

ElementType quadratic_type(const ReferenceCell& shape, std::string_view middles) {
  ElementType type = lagrange_type(shape, 2, true);
  const std::size_t of_complete = type.nodes.size();
  type.nodes.resize(shape.corners.size());
  for (const std::vector<int>& corners : corner_lists(middles)) {
    LatticePoint& node = type.nodes.emplace_back();
    for (int d = 0; d < 3; ++d) {
      for (const int corner : corners) node[d] += 2 * shape.corners[corner][d];
      node[d] /= static_cast<int>(corners.size());
    }
  }
  type.is_complete = type.nodes.size() == of_complete;
  return type;
}

std::vector<std::vector<int>> corner_lists(std::string_view words) {
  std::vector<std::vector<int>> lists(1);
  for (const char letter : words) {
    if (letter == ' ') lists.emplace_back();
    if (letter != ' ') lists.back().push_back(letter - '1');
  }
  return lists;
}

const ReferenceCell& side_shape(std::size_t corners) {
  return *std::array{&shapes().point, &shapes().line, &shapes().triangle, &shapes().quadrilateral}.at(corners - 1);
}

}  // namespace kiln::internal
