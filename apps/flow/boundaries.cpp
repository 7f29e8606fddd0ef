#include "boundaries.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kiln/mesh/groups.hpp"
#include "kiln/operators/formula.hpp"

namespace kiln::apps {
namespace {

using Face = std::pair<Index, int>;

bool is_set(const DeckValue& flag) { return flag && flag.flag(); }

// "velocity", "outflow" or "symmetry", if the boundary has one of them.
std::optional<std::string> condition_of(const DeckValue& boundary) {
  boundary.only({"velocity", "outflow", "symmetry", "temperature", "flux", "side"});
  std::vector<std::string> given;
  if (boundary["velocity"]) given.emplace_back("velocity");
  if (is_set(boundary["outflow"])) given.emplace_back("outflow");
  if (is_set(boundary["symmetry"])) given.emplace_back("symmetry");
  at_most_one_of(boundary, given);
  return given.empty() ? std::nullopt : std::optional(given.front());
}

// The direction in which a face has no extent but for a mesh file's rounding.
std::optional<int> normal_direction(const Bounds& box, int dimension) {
  std::vector<double> extents(dimension);
  for (int d = 0; d < dimension; ++d) extents[d] = box.upper[d] - box.lower[d];
  const auto [least, most] = std::ranges::minmax_element(extents);
  return *least <= 1e-6 * *most ? std::optional(static_cast<int>(least - extents.begin())) : std::nullopt;
}

class FaceSorter {
 public:
  explicit FaceSorter(const Mesh& mesh) : mesh_(mesh), symmetry_(mesh.dimension()) {
    for (const auto [element, entity] : mesh.boundary("all").parts) conditions_[{element, entity}] = "";
  }

  void add(const DeckValue& boundary, const std::string& condition) {
    const Group& group = *boundary.blame([&] { return &mesh_.boundary(boundary.key()); });
    bool is_inner = false, clashes = false;
    for (const auto [element, entity] : group.parts) {
      const auto face = conditions_.find({element, entity});
      is_inner |= face == conditions_.end();
      if (face == conditions_.end()) continue;
      clashes |= !face->second.empty() && face->second != condition;
      face->second = condition;
    }
    if (mesh_.communicator().any(is_inner)) {
      boundary[condition].fail("this needs outer faces, and some of these lie inside the fluid or on a periodic link.");
    }
    if (mesh_.communicator().any(clashes)) {
      boundary.fail("some of these faces already have another condition for the flow. Walls need none.");
    }
    if (condition == "symmetry") add_symmetry(boundary, group);
  }

  /// Adds the groups to the mesh.
  FlowFaces finish(Mesh& mesh) {
    FlowFaces faces{.default_walls = group("default walls", having({""})),
                    .with_velocity = group("faces with a velocity", having({"", "velocity"})),
                    .outflow = group("faces with an outflow", having({"outflow"}))};
    for (std::size_t d = 0; d < symmetry_.size(); ++d) {
      faces.symmetry.push_back(group(fmt::format("faces with symmetry in {}", "xyz"[d]), symmetry_[d]));
    }
    mesh = with_groups(mesh, groups_);
    return faces;
  }

 private:
  void add_symmetry(const DeckValue& boundary, const Group& group) {
    const std::vector<Bounds> boxes = bounding_boxes(mesh_, group);
    bool is_slanted = false;
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      const std::optional<int> direction = normal_direction(boxes[k], mesh_.dimension());
      if (direction) symmetry_[*direction].emplace(group.parts[k].element, group.parts[k].entity);
      is_slanted |= !direction;
    }
    if (mesh_.communicator().any(is_slanted)) {
      boundary["symmetry"].fail("each of these faces must be flat, and normal to x, y or z.");
    }
  }

  std::set<Face> having(const std::set<std::string>& wanted) const {
    std::set<Face> faces;
    for (const auto& [face, condition] : conditions_) {
      if (wanted.contains(condition)) faces.insert(face);
    }
    return faces;
  }

  std::optional<std::string> group(const std::string& name, const std::set<Face>& faces) {
    if (!mesh_.communicator().any(!faces.empty())) return {};
    groups_.push_back({.name = name, .dimension = mesh_.dimension() - 1});
    for (const auto& [element, entity] : faces) groups_.back().parts.push_back({element, entity});
    return name;
  }

  Mesh mesh_;
  std::map<Face, std::string> conditions_;  ///< Of each outer face.
  std::vector<std::set<Face>> symmetry_;
  std::vector<Group> groups_;
};

bool velocities_change(const Job& job) {
  for (const DeckValue& boundary : job.deck["boundaries"].entries()) {
    if (!boundary["velocity"]) continue;
    for (const DeckValue& component : boundary["velocity"].items()) {
      if (job.scope.expression(component).uses(Variable::Kind::time)) return true;
    }
  }
  return false;
}

}  // namespace

FlowFaces sort_faces(Job& job, const std::vector<DeckValue>& boundaries) {
  FaceSorter sorter(job.mesh);
  for (const DeckValue& boundary : boundaries) {
    if (const std::optional<std::string> condition = condition_of(boundary)) sorter.add(boundary, *condition);
  }
  return sorter.finish(job.mesh);
}

void fix_velocity(const Job& job, const std::vector<DeckValue>& boundaries, const FlowFaces& faces,
                  Constraints& fixed) {
  for (const DeckValue& boundary : boundaries) {
    if (!boundary["velocity"]) continue;
    const std::vector<DeckValue> velocity = boundary["velocity"].items(job.dimension());
    for (int d = 0; d < job.dimension(); ++d) fix(job, fixed, boundary, velocity[d], d);
  }
  for (int d = 0; d < job.dimension(); ++d) {
    if (faces.symmetry[d]) fixed.fix(*faces.symmetry[d], 0, d);
  }
  if (faces.default_walls) fixed.fix(*faces.default_walls, 0);
}

InflowBalance::InflowBalance(const Job& job, const FlowFaces& faces, const Constraints& velocities)
    : boundaries_(job.deck["boundaries"]) {
  if (faces.outflow || !faces.with_velocity) return;
  const Space& space = velocities.space();
  Vector u = space.vector();
  velocities.impose(u);
  const bool changes = velocities_change(job);
  if (!changes && norm(u) == 0) return;

  Scope scope = Scope::of_points(job.dimension()).on_faces();
  std::string inflow = "0", squares = "0";
  for (int d = 0; d < job.dimension(); ++d) {
    scope = scope.with_field(fmt::format("u{}", d), job.dimension(), d);
    inflow += fmt::format(" - u{} * normal_{}", d, "xyz"[d]);
    squares += fmt::format(" + u{}^2", d);
  }
  const auto integral = [&](const std::string& text) {
    return Quantity(space, operators::formula(job.runtime, {scope.parse(text)}), {.boundary = *faces.with_velocity});
  };
  integrals_ = {integral(inflow), integral("abs(" + inflow + ")"), integral("sqrt(" + squares + ")")};
  check(u, 0);
  if (!changes) integrals_.reset();
}

void InflowBalance::check(const Vector& u, double time) {
  if (!integrals_) return;
  const double net = integrals_->net.integral(u), gross = integrals_->gross.integral(u);
  // Interpolation leaves a little, also of a flow along a curved wall. The scale outlasts a moment of rest.
  harmless_ = std::max(harmless_, 1e-3 * gross + 1e-6 * integrals_->speed.integral(u));
  if (!(std::abs(net) > harmless_)) return;
  boundaries_.fail(
      "at t = {:g} the given velocities bring {:.6g} into the fluid and take {:.6g} out, but it cannot be compressed. "
      "Balance them, or make a boundary `outflow: true`. Faces without a condition are walls, whose edges stand still.",
      time, (gross + net) / 2, (gross - net) / 2);
}

}  // namespace kiln::apps
