#include "kiln/mesh/readers/gmsh/type_numbers.hpp"

#include <fmt/format.h>

#include <map>

namespace kiln::internal::gmsh {
namespace {

std::map<int, ElementType> all_types() {
  std::map<int, ElementType> types;
  // The type numbers of complete elements from order 1, and of incomplete ones from order 2.
  const auto add = [&](const ReferenceCell& shape, const std::vector<int>& complete,
                       const std::vector<int>& incomplete) {
    for (const bool is_complete : {true, false}) {
      int order = is_complete ? 1 : 2;
      for (const int number : is_complete ? complete : incomplete) {
        types[number] = lagrange_type(shape, order, is_complete);
        ++order;
      }
    }
  };
  add(shapes().point, {15}, {});
  add(shapes().line, {1, 8, 26, 27}, {});
  add(shapes().triangle, {2, 9, 21, 23}, {});
  add(shapes().quadrilateral, {3, 10, 36, 37}, {16, 39, 40});
  add(shapes().tetrahedron, {4, 11, 29, 30}, {});
  add(shapes().pyramid, {7, 14, 118, 119}, {19});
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
  return fmt::format(
      "Kiln does not read elements of type {}. It reads orders 1 to 4, and from order 3 on its triangles, tetrahedra, "
      "pyramids and prisms must be complete.",
      number);
}

}  // namespace kiln::internal::gmsh
