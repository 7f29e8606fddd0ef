#include "kiln/mesh/readers/exodus/topologies.hpp"

#include <map>

#include "kiln/core/error.hpp"
#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::exodus {
namespace {

// By the first three letters of the name, which are all that counts, and the number of nodes.
std::map<std::pair<std::string, Size>, ElementType> all_types() {
  std::map<std::pair<std::string, Size>, ElementType> types;
  const auto add = [&](const std::vector<std::string>& names, const ReferenceCell& shape,
                       const std::vector<std::string>& middles) {
    for (const std::string& name : names) {
      types[{name, shape.corners.size()}] = linear_type(shape);
      for (const std::string& each : middles) {
        const ElementType type = quadratic_type(shape, each);
        types[{name, type.nodes.size()}] = type;
      }
    }
  };
  const std::string hex20 = "12 23 34 41 15 26 37 48 56 67 78 85", wedge15 = "12 23 31 14 25 36 45 56 64";
  const std::string pyramid13 = "12 23 34 41 15 25 35 45";
  add({"SPH", "CIR", "NOD"}, shapes().point, {});
  add({"BAR", "BEA", "EDG", "TRU", "LIN", "SHE"}, shapes().line, {"12"});
  add({"TRI"}, shapes().triangle, {"12 23 31"});
  add({"QUA", "SHE"}, shapes().quadrilateral, {"12 23 34 41", "12 23 34 41 1234"});
  add({"TET"}, shapes().tetrahedron, {"12 23 31 14 24 34"});
  add({"PYR"}, shapes().pyramid, {pyramid13, pyramid13 + " 1234"});
  add({"WED"}, shapes().prism, {wedge15, wedge15 + " 1254 2365 1463"});
  add({"HEX"}, shapes().hexahedron, {hex20, hex20 + " 12345678 1234 5678 1485 2376 1265 3487"});
  // A shell of three nodes is a curved line in 2D and a triangle in 3D, and nothing here tells which.
  types.erase({"SHE", 3});
  return types;
}

}  // namespace

const ElementType& element_type(const std::string& name, Size nodes) {
  static const auto types = all_types();
  const std::string kind = upper_case(name.substr(0, 3));
  if (const auto found = types.find({kind, nodes}); found != types.end()) return found->second;
  throw InputError(
      "Kiln does not read elements of type {} with {} nodes. It reads BAR2 and 3, TRI3 and 6, QUAD4, 8 and 9, TETRA4 "
      "and 10, PYRAMID5, 13 and 14, WEDGE6, 15 and 18, and HEX8, 20 and 27.",
      name.empty() ? "''" : quote(name), nodes);
}

bool is_shell(const std::string& name) { return upper_case(name).find("SHE") != std::string::npos; }

const std::vector<std::vector<int>>& sides_of(const ReferenceCell& shape) {
  static const std::map<const ReferenceCell*, std::vector<std::vector<int>>> solids{
      {&shapes().tetrahedron, corner_lists("124 234 143 132")},
      {&shapes().pyramid, corner_lists("125 235 345 415 1432")},
      {&shapes().prism, corner_lists("1254 2365 1463 132 456")},
      {&shapes().hexahedron, corner_lists("1265 2376 3487 1584 1432 5678")}};
  return shape.dimension == 3 ? solids.at(&shape) : shape.sides();
}

}  // namespace kiln::internal::exodus
