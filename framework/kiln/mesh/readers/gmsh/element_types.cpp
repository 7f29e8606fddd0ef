#include "kiln/mesh/readers/gmsh/element_types.hpp"

#include <fmt/core.h>

#include <map>

namespace kiln::internal::gmsh {
namespace {

struct ReferenceCells {
  ReferenceCell point{"points", 0, 0, {{0, 0, 0}}};
  ReferenceCell line{"lines", 1, 1, {{0, 0, 0}, {1, 0, 0}}, {{0, 1}}};
  ReferenceCell triangle{"triangles", 2, 2, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1}, {1, 2}, {2, 0}}};
  ReferenceCell quadrilateral{
      "quadrilaterals", 2, 1, {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}};
  ReferenceCell tetrahedron{"tetrahedra",
                            3,
                            3,
                            {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                            {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
                            {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}};
  ReferenceCell prism{"prisms",
                      3,
                      2,
                      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                      {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
                      {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}};
  ReferenceCell hexahedron{
      "hexahedra",
      3,
      1,
      {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
      {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}},
      {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}};
};

const ReferenceCells& shapes() {
  static const ReferenceCells all;
  return all;
}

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

std::map<int, ElementType> all_types() {
  std::map<int, ElementType> types;
  // The type numbers of complete elements from order 1, and of incomplete ones from order 2.
  const auto add = [&](const ReferenceCell& shape, const std::vector<int>& complete,
                       const std::vector<int>& incomplete) {
    for (const bool is_complete : {true, false}) {
      int order = is_complete ? 1 : 2;
      for (const int number : is_complete ? complete : incomplete) {
        types[number] = {&shape, order, is_complete, nodes_of(shape, order, is_complete)};
        ++order;
      }
    }
  };
  add(shapes().point, {15}, {});
  add(shapes().line, {1, 8, 26, 27}, {});
  add(shapes().triangle, {2, 9, 21, 23}, {});
  add(shapes().quadrilateral, {3, 10, 36, 37}, {16, 39, 40});
  add(shapes().tetrahedron, {4, 11, 29, 30}, {});
  add(shapes().prism, {6, 13, 90, 91}, {18});
  add(shapes().hexahedron, {5, 12, 92, 93}, {17, 99, 100});
  return types;
}

}  // namespace

const ElementType* element_type(int number) {
  static const std::map<int, ElementType> types = all_types();
  const auto found = types.find(number);
  return found == types.end() ? nullptr : &found->second;
}

std::string refusal_of(int number) {
  const bool is_pyramid = number == 7 || number == 14 || number == 19 || (number >= 118 && number <= 132);
  if (is_pyramid) {
    return "Kiln cannot use pyramids, because they do not split into hexahedra that match their neighbours. Gmsh puts "
           "them where tetrahedra meet quadrilaterals, so recombine all of the mesh or none of it.";
  }
  return fmt::format(
      "Kiln does not read elements of type {}. It reads orders 1 to 4, and from order 3 on its triangles, tetrahedra "
      "and "
      "prisms must be complete.",
      number);
}

}  // namespace kiln::internal::gmsh
