#include "kiln/driver/reporting/reaction_weights.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "kiln/basis/elements/cell_rules.hpp"
#include "kiln/driver/reporting/element_shape.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "kiln/space/node_turns.hpp"

namespace kiln::internal {
namespace {

using Faces = std::set<std::pair<Index, int>>;  // Elements and their entities.
using Marks = std::vector<char>;                // [node]: 1 or 0.

Faces faces_in(const Group& group) {
  Faces faces;
  for (const auto [element, entity] : group.parts) faces.emplace(element, entity);
  return faces;
}

// Those in the group, and the rest.
std::pair<Faces, Faces> split(const Faces& faces, const Group& group) {
  const Faces members = faces_in(group);
  std::pair<Faces, Faces> parts;
  for (const auto& face : faces) (members.contains(face) ? parts.first : parts.second).insert(face);
  return parts;
}

void mark(const Space& space, const Group& group, Marks& marks) {
  for (const Index node : nodes_on(space.mesh(), space.degree(), space.numbering(), group)) marks[node] = 1;
}

Group group_of(const Space& space, const Faces& faces) {
  Group group{.dimension = space.dimension() - 1};
  for (const auto& [element, entity] : faces) group.parts.push_back({element, entity});
  return group;
}

Marks marks_of(const Space& space, const Faces& faces) {
  Marks marks(space.nodes());
  mark(space, group_of(space, faces), marks);
  return marks;
}

// The nodes at which some group of the mesh ends, among the fixed faces.
Marks junctions(const Space& space, const Faces& fixed) {
  Marks is_junction(space.nodes());
  const auto add_rim = [&](const Group& group) {
    const auto [in, out] = split(fixed, group);
    if (!space.runtime().communicator().any(!in.empty())) return;
    const Marks inside = marks_of(space, in), outside = marks_of(space, out);
    for (Index i = 0; i < space.nodes(); ++i)
      is_junction[i] = std::max(is_junction[i], std::min(inside[i], outside[i]));
  };
  add_rim(space.mesh().boundary("all"));
  for (const Group& group : space.mesh().groups()) {
    if (group.dimension == space.dimension() - 1) add_rim(group);
  }
  return is_junction;
}

// [face][node]: the integrals of the shape functions on the reference cell, if that is no product.
std::map<int, std::vector<double>> face_integrals(const Element& element) {
  const CellType& cell = element.cell();
  std::map<int, std::vector<double>> all;
  if (cell.is_product) return all;
  for (const int face : cell.faces) {
    const CellRule rule = cell_rule(cell, cell.entities[face].kind, Quadrature::exact_to(element.degree()));
    const CellTable table = element.at(rule.points);
    const std::vector<int> order = element.turned_to(face);
    std::vector<double>& integrals = all[face] = std::vector<double>(order.size());
    for (int p = 0; p < rule.size(); ++p) {
      for (int n = 0; n < table.functions; ++n) integrals[order[n]] += rule.weights[p] * table.at(p, 0, n);
    }
  }
  return all;
}

// What each node stands for on the faces of one element at a time.
class NodeAreas {
 public:
  explicit NodeAreas(const Space& space)
      : mesh_(space.mesh().data()),
        shape_(space),
        rule_(Quadrature::lobatto(space.degree() + 1)),
        integrals_(mesh_.cells, [&](const CellType& cell) { return face_integrals({cell, space.degree()}); }) {}

  void load(Index element) {
    cell_ = &mesh_.cell(element);
    shape_.load(element);
  }

  // The integral of its shape function, but for a constant factor. On a triangle this may be zero or negative, and on
  // an axis zero.
  double integral(int face, int node, const std::vector<int>& nodes_of_face) const {
    if (!mesh_.is_revolved) return plain_integral(face, node);
    const double ends = shape_.radius(nodes_of_face.front()) + shape_.radius(nodes_of_face.back());
    // Above degree 1, the rule at the nodes is exact for the radius too.
    const double radius = rule_.size() == 2 ? (shape_.radius(node) + ends) / 3 : shape_.radius(node);
    constexpr double round_off = 1e-9;
    return radius > round_off * (ends + shape_.area_ratio(node, face)) ? radius * plain_integral(face, node) : 0;
  }

  double plain_integral(int face, int node) const {
    double area = shape_.area_ratio(node, face);
    if (!cell_->is_product) return area * integrals_[cell_->kind].at(face)[node];
    for (int axis = 0; axis < 3; ++axis) {
      if (digits(face, 3)[axis] == 1) area *= rule_.weights[digits(node, rule_.size())[axis]];
    }
    return area;
  }

  // A positive measure, by which faces share a node. On a triangle it is an even share of the area.
  double area(int face, int node) const {
    if (cell_->entities[face].kind != CellKind::triangle) return plain_integral(face, node);
    const CellType& triangle = CellType::simplex(2);
    return shape_.area_ratio(node, face) * triangle.volume / static_cast<double>(triangle.node_count(rule_.size() - 1));
  }

 private:
  const MeshData& mesh_;
  const CellType* cell_ = nullptr;
  ElementShape shape_;
  Quadrature rule_;
  PerCell<std::map<int, std::vector<double>>> integrals_;
};

struct FaceNode {
  GlobalIndex face, node;
  double area, integral;  // See NodeAreas.
  bool is_junction, face_is_wanted, face_has_rows;
  int turn;
};

// [face][node], on all ranks and in an order that no partition changes: the fixed faces that touch a junction, and
// their neighbours, which complete the areas of the first ones' nodes.
std::vector<FaceNode> near_junctions(const Space& space, const Faces& fixed, const Faces& wanted) {
  const Communicator& ranks = space.runtime().communicator();
  const Numbering& numbering = space.numbering();
  const MeshData& mesh = space.mesh().data();
  const auto closures = closures_of(mesh.cells, space.degree());
  const auto number = [&](Index element, int node) { return numbering.of_element(element)[node]; };
  const auto with_ghosts = [&](Marks marks) {
    append_ghost_values(ranks, numbering.halo, 1, marks);
    return marks;
  };
  const auto touching = [&](const Marks& marks) {
    Faces faces;
    for (const auto& face : fixed) {
      const auto is_marked = [&](int node) { return marks[number(face.first, node)] != 0; };
      if (std::ranges::any_of(closures[mesh.kind(face.first)][face.second], is_marked)) faces.insert(face);
    }
    return faces;
  };
  const Marks is_junction = with_ghosts(junctions(space, fixed));
  NodeAreas shape(space);
  std::vector<FaceNode> nodes;
  for (const auto& [element, entity] : touching(with_ghosts(marks_of(space, touching(is_junction))))) {
    shape.load(element);
    const bool has_rows = mesh.cell(element).entities[entity].kind != CellKind::triangle;
    for (const int node : closures[mesh.kind(element)][entity]) {
      nodes.push_back({space.mesh().element_ids()[element] * entity_count(3) + entity,
                       numbering.global_ids[number(element, node)], shape.area(entity, node),
                       shape.integral(entity, node, closures[mesh.kind(element)][entity]),
                       is_junction[number(element, node)] != 0, wanted.contains({element, entity}), has_rows,
                       numbering.turn_of(number(element, node))});
    }
  }
  nodes = ranks.all_gather(nodes);
  std::ranges::stable_sort(nodes, {}, &FaceNode::face);
  return nodes;
}

// The rows and columns of a face's nodes that hold no junction. Junctions lie on the face's rim.
std::array<std::set<int>, 2> clear_lines(std::span<const FaceNode> face, int columns) {
  const int rows = static_cast<int>(face.size()) / columns;
  std::array<std::set<int>, 2> clear;
  for (int k = 0; k < std::ssize(face); ++k) {
    if (face[k].is_junction) continue;
    clear[0].insert(k % columns);
    clear[1].insert(k / columns);
  }
  // What is left is a junction at a lone corner.
  for (int k = 0; k < columns * rows; ++k) {
    if (face[k].is_junction && clear[1].contains(k / columns)) clear[0].erase(k % columns);
  }
  return clear;
}

// Lagrange's polynomial on some of the points, which is 1 at `one`.
double lagrange(const std::vector<double>& points, const std::set<int>& used, int one, int at) {
  double value = 1;
  for (const int k : used) value *= k == one ? 1 : (points[at] - points[k]) / (points[one] - points[k]);
  return value;
}

using ByNode = std::map<GlobalIndex, double>;

// Adds `factor` times the force that one face has at its junction k, as weights on the forces at its other nodes.
// Those give the traction there, which is extrapolated along the face's rows and columns.
void extrapolate(const Space& space, std::span<const FaceNode> face, int k, double factor, const ByNode& integrals,
                 ByNode& change) {
  const int columns = space.degree() + 1;
  const std::vector<double>& points = space.shared_nodes()->largest().line().nodes();
  auto clear = clear_lines(face, columns);
  // A node on the axis of a revolved mesh has no area, and says nothing of the traction.
  if (is_revolved(space.mesh())) std::erase_if(clear[0], [&](int column) { return face[column].integral == 0; });
  for (const int row : clear[1]) {
    for (const int column : clear[0]) {
      const GlobalIndex source = face[row * columns + column].node;
      change[source] += factor * face[k].integral / integrals.at(source) *
                        lagrange(points, clear[0], column, k % columns) * lagrange(points, clear[1], row, k / columns);
    }
  }
}

// The same on a triangle, whose nodes have no rows. The traction is the constant that fits the other nodes best.
void fit_constant(std::span<const FaceNode> face, int k, double factor, const ByNode& integrals, ByNode& change) {
  double squares = 0;
  for (const FaceNode& at : face) squares += at.is_junction ? 0 : std::pow(integrals.at(at.node), 2);
  // At degree 2 the corners have no integral, and say nothing of the traction.
  constexpr double round_off = 1e-10;
  if (std::sqrt(squares) <= round_off * face[k].area) return;
  for (const FaceNode& at : face) {
    if (!at.is_junction) change[at.node] += factor * face[k].integral * integrals.at(at.node) / squares;
  }
}

// What to add to a weight of 1 at each node of the wanted faces.
ByNode corrections(const Space& space, const std::vector<FaceNode>& nodes) {
  ByNode area, wanted_area, integrals, change;
  std::map<GlobalIndex, std::array<std::set<int>, 2>> turns;  // Of the other faces, and of the wanted ones.
  for (const FaceNode& at : nodes) {
    turns[at.node][at.face_is_wanted ? 1 : 0].insert(at.turn);
    area[at.node] += at.area;
    wanted_area[at.node] += at.face_is_wanted ? at.area : 0;
    integrals[at.node] += at.integral;
  }
  for (std::span rest(nodes); !rest.empty();) {
    const auto end = std::ranges::upper_bound(rest, rest.front().face, {}, &FaceNode::face);
    const std::span face(rest.begin(), end);
    rest = {end, rest.end()};
    for (int k = 0; k < std::ssize(face); ++k) {
      const FaceNode& at = face[k];
      if (!at.is_junction || wanted_area[at.node] == 0) continue;
      const double share = wanted_area[at.node] / area[at.node], factor = (at.face_is_wanted ? 1 : 0) - share;
      change[at.node] = share - 1;
      // Groups that meet across a rotating link have no directions in common to extrapolate in.
      if (turns[at.node][0] != turns[at.node][1]) continue;
      at.face_has_rows ? extrapolate(space, face, k, factor, integrals, change)
                       : fit_constant(face, k, factor, integrals, change);
    }
  }
  return change;
}

// A node on a rotating link holds the forces of all its sides, in its owner's directions. Each side of the group gets a
// share in its own directions: by area on these faces, and elsewhere an equal one.
void turn_weights(const Space& space, int component, const Group& over, const Faces& faces, Vector& weights) {
  struct Side {
    GlobalIndex id, order;
    int turn;
    double area;
  };
  NodeAreas shape(space);
  std::vector<Side> all;
  for (const LinkedNode& at : linked_nodes(space, over.parts)) all.push_back({at.id, 0, at.turn, 0});
  for (const auto& [part, node, id, turn] : linked_nodes(space, group_of(space, faces).parts)) {
    shape.load(part.element);
    const GlobalIndex face = space.mesh().element_ids()[part.element] * entity_count(3) + part.entity;
    all.push_back({id, face, turn, shape.area(part.entity, node)});
  }
  all = space.runtime().communicator().all_gather(all);
  std::ranges::sort(all, {}, [](const Side& side) { return std::tuple(side.id, side.order, side.area); });
  const std::span<double> values = weights.modify();
  const Size nodes = space.nodes();
  for (Size node = 0; node < nodes; ++node) {
    std::map<int, double> areas;  // By turn.
    for (const Side& side : std::ranges::equal_range(all, space.node_ids()[node], {}, &Side::id)) {
      areas[side.turn] += side.area;
    }
    if (areas.empty()) continue;
    double total = 0;
    for (const auto& [turn, area] : areas) total += area;
    const double weight = std::exchange(values[component * nodes + node], 0);
    for (const auto& [turn, area] : areas) {
      const Matrix3 seen = space.mesh().data().turns[turn].matrix();
      const double share = total > 0 ? area / total : 1 / static_cast<double>(areas.size());
      for (int c = 0; c < space.components(); ++c) values[c * nodes + node] += weight * share * seen[component][c];
    }
  }
}

}  // namespace

Vector reaction_weights(const Constraints& constraints, int component, const Group& over) {
  const Space& space = constraints.space();
  const int of_faces = space.dimension() - 1;
  Faces fixed;
  Marks is_fixed_otherwise(space.nodes()), is_on_group(space.nodes());
  for (const std::string& name : constraints.groups(component)) {
    const Group& group = space.mesh().group(name);
    group.dimension == of_faces ? fixed.merge(faces_in(group)) : mark(space, group, is_fixed_otherwise);
  }
  mark(space, over, is_on_group);
  const Marks is_on_fixed_face = marks_of(space, fixed);

  Marks weights = is_on_group;
  std::map<GlobalIndex, double> changes;
  Faces wanted = over.dimension > of_faces ? fixed : Faces{};
  if (over.dimension == of_faces) {
    wanted = split(fixed, over).first;
    weights = marks_of(space, wanted);
    if (of_faces > 0) changes = corrections(space, near_junctions(space, fixed, wanted));
  }
  Vector all = space.vector("reaction weights");
  const std::span<double> mine = all.modify().subspan(Size{component} * space.nodes(), space.nodes());
  for (Index i = 0; i < space.nodes(); ++i) {
    mine[i] = is_on_fixed_face[i] != 0 ? weights[i] : is_on_group[i] * is_fixed_otherwise[i];
    if (const auto change = changes.find(space.node_ids()[i]); change != changes.end()) mine[i] += change->second;
  }
  if (space.turns()) turn_weights(space, component, over, wanted, all);
  return all;
}

}  // namespace kiln::internal
