#include "kiln/mesh/readers/abaqus/element_names.hpp"

#include <algorithm>
#include <map>
#include <regex>

#include "kiln/core/error.hpp"
#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::abaqus {
namespace {

// By dimension and number of nodes.
std::map<std::pair<int, int>, ElementType> all_types() {
  std::map<std::pair<int, int>, ElementType> types;
  const auto add = [&](const ReferenceCell& shape, const std::vector<std::string>& middles) {
    types[{shape.dimension, shape.corners.size()}] = linear_type(shape);
    for (const std::string& each : middles) {
      const ElementType type = quadratic_type(shape, each);
      types[{shape.dimension, type.nodes.size()}] = type;
    }
  };
  const std::string hex20 = "12 23 34 41 56 67 78 85 15 26 37 48";
  add(shapes().line, {"12"});
  add(shapes().triangle, {"12 23 31"});
  add(shapes().quadrilateral, {"12 23 34 41", "12 23 34 41 1234"});
  add(shapes().tetrahedron, {"12 23 31 14 24 34"});
  add(shapes().pyramid, {"12 23 34 41 15 25 35 45"});
  add(shapes().prism, {"12 23 31 45 56 64 14 25 36"});
  add(shapes().hexahedron, {hex20, hex20 + " 12345678 1234 5678 1562 2673 3784 4851"});
  return types;
}

// Names that match the pattern have this dimension, and the number that it captures says how many nodes.
struct Family {
  std::regex pattern;
  int dimension;
  int more_nodes = 0;  // A beam's name has its order, and a cubic one has two nodes.
  bool is_shell = false;
};

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {std::regex(R"((?:C|DC|DCC|AC|EMC|Q|F|FC|EC)3D(\d\d?)[A-UW-Z]*)"), 3},
      {std::regex(R"((?:CPS|CPEG?|CG?AX|(?:DC|DCC|AC|EMC)(?:2D|AX)|M3D|SFM3D|R3D)(\d)[A-Z]*)"), 2},
      {std::regex(R"((?:S|DS|STRI)(\d)[A-Z]*5?)"), 2, 0, true},
      {std::regex(R"((?:T2D|T3D|DC1D|DCC1D|AC1D|R2D|RAX)(\d)[A-Z]*)"), 1},
      {std::regex(R"((?:B|PIPE)[23]([12])[A-Z]*)"), 1, 1},
      {std::regex(R"(B[23](3)[A-Z]*)"), 1, -1}};
  return all;
}

}  // namespace

ElementKind element_kind(const std::string& name) {
  static const auto types = all_types();
  static const std::regex apart("D|MASS|ROTARYI|HEATCAP|(?:SPRING|DASHPOT|CONN|D?GAP|DCOUP|JOINT).*");
  constexpr std::size_t longest = 20;
  const std::string capitals = upper_case(name.substr(0, longest));
  if (std::regex_match(capitals, apart)) return {};
  for (const Family& family : families()) {
    std::smatch match;
    if (!std::regex_match(capitals, match, family.pattern)) continue;
    const int nodes = std::stoi(match[1]) + family.more_nodes;
    if (const auto found = types.find({family.dimension, nodes}); found != types.end()) {
      return {&found->second, family.is_shell, capitals.find("AX") != std::string::npos};
    }
  }
  throw InputError(
      "Kiln does not read elements of type {}. It reads solids such as C3D4, 5, 6, 8, 10, 13, 15, 20 and 27, and "
      "plane elements such as CPS3, 4, 6 and 8.",
      quote(name));
}

const std::vector<int>* face_of(const ElementKind& kind, const std::string& label) {
  static const std::vector<int> itself;
  static const std::map<const ReferenceCell*, std::vector<std::vector<int>>> solids{
      {&shapes().tetrahedron, corner_lists("123 142 243 341")},
      {&shapes().pyramid, corner_lists("1234 152 253 354 451")},
      {&shapes().prism, corner_lists("123 465 1254 2365 3146")},
      {&shapes().hexahedron, corner_lists("1234 5876 1562 2673 3784 4851")}};
  const ReferenceCell& shape = *kind.type->shape;
  if (shape.dimension == 3 && !label.starts_with('S')) return nullptr;
  if (shape.dimension == 1) {
    if (label == "END1" || label == "END2") return &shape.sides()[label.back() - '1'];
    return label.starts_with('S') ? &itself : nullptr;
  }
  if (shape.dimension == 2 && (label == "SPOS" || label == "SNEG" || label == "SP" || label == "SN")) return &itself;
  if (label.size() != 2 || (label[0] != 'S' && label[0] != 'E') || label[1] < '1') return nullptr;
  const int number = label[1] - '1' - (kind.is_shell && label[0] == 'S' ? 2 : 0);
  const std::vector<std::vector<int>>& faces = shape.dimension == 3 ? solids.at(&shape) : shape.edges;
  if (number >= std::ssize(faces)) return nullptr;
  return number < 0 ? &itself : &faces[number];
}

}  // namespace kiln::internal::abaqus
