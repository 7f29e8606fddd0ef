#include "kiln/driver/reporting/sides.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

// No mesh file numbers a group so.
constexpr int side_number = std::numeric_limits<int>::min();

std::string side_name(const Group& faces, const Group& region) {
  return fmt::format("{} (side {})", name_of(faces), name_of(region));
}

// The same for both elements that share a face.
GlobalIndex face_key(const MeshData& mesh, Index element, int entity) {
  const auto [owner, alignment] = mesh.link(element, entity);
  const GlobalIndex id = owner < mesh.elements ? mesh.ids[owner][0] : mesh.ghosts[owner - mesh.elements].id;
  return id * entity_count(3) + alignment.entity();
}

Group side_group(const MeshData& mesh, const Group& faces, const Group& region) {
  std::vector<GlobalIndex> keys;
  keys.reserve(faces.parts.size());
  for (const auto [element, entity] : faces.parts) keys.push_back(face_key(mesh, element, entity));
  keys = mesh.comm.all_gather(keys);
  std::ranges::sort(keys);

  Group side{side_name(faces, region), side_number, faces.dimension};
  std::vector<int> sides_in_region(keys.size());
  for (const ElementPart& part : region.parts) {
    for (const int entity : mesh.cell(part.element).entities_of_dimension(faces.dimension)) {
      const auto found = std::ranges::equal_range(keys, face_key(mesh, part.element, entity));
      if (found.empty()) continue;
      side.parts.push_back({part.element, entity});
      ++sides_in_region[found.begin() - keys.begin()];
    }
  }
  mesh.comm.reduce<int>(sides_in_region, MPI_SUM);
  for (const auto& [count, fault] : {std::pair{0, "does not touch"}, std::pair{2, "lies on both sides of"}}) {
    if (const Size wrong = std::ranges::count(sides_in_region, count); wrong > 0) {
      throw InputError("the region '{}' {} {} of the {} faces of '{}'.", name_of(region), fault, format_count(wrong),
                       format_count(std::ssize(keys)), name_of(faces));
    }
  }
  return side;
}

}  // namespace

Mesh with_sides(const Mesh& mesh, const DeckValue& deck) {
  std::vector<Group> sides;
  const auto add = [&](const DeckValue& entry, bool is_report) {
    try {
      if (!entry.is_map() || !entry["side"]) return;
      const std::string name = is_report ? entry["over"].text() : entry.key();
      const Group& faces = mesh.boundary(name == "all faces" ? "all" : name);
      Group side = side_group(mesh.data(), faces, mesh.region(entry["side"].text()));
      if (std::ranges::count(sides, side.name, &Group::name) == 0) sides.push_back(std::move(side));
    } catch (const InputError&) {
      return;  // An app may have its own use for the key. If not, seen_from tells of the mistake.
    }
  };
  for (const char* block : {"boundaries", "report"}) {
    if (!deck[block].is_map()) continue;
    for (const DeckValue& entry : deck[block].entries()) add(entry, block == std::string("report"));
  }
  if (sides.empty()) return mesh;
  const auto data = std::make_shared<MeshData>(mesh.data());
  data->groups.insert(data->groups.end(), sides.begin(), sides.end());
  return Mesh(data);
}

std::string seen_from(const Mesh& mesh, const std::string& faces, const DeckValue& side) {
  if (!side) return faces;
  const std::string region = side.text();
  return side.blame([&] { return side_group(mesh.data(), mesh.boundary(faces), mesh.region(region)).name; });
}

bool lacks_side(const Mesh& mesh, const std::string& faces) {
  const Group& group = mesh.boundary(faces);
  if (group.number == side_number) return false;
  std::set<std::pair<Index, int>> inner;
  for (const auto [element, entity] : group.parts) inner.emplace(element, entity);
  for (const auto [element, entity] : mesh.data().outer_faces.parts) inner.erase({element, entity});
  return mesh.communicator().any(!inner.empty());
}

bool depends_on_side(const Expression& expression) {
  using enum Variable::Kind;
  if (std::ranges::any_of(expression.inputs(), [](const Variable& variable) { return variable.input->jumps; }))
    return true;
  return expression.uses(normal) || expression.uses(element) || expression.uses(gradient) || expression.uses(derived);
}

void note_if_node_set(const Log& log, const Mesh& mesh, const Group& group, const DeckValue& entry) {
  if (!group.is_node_set || group.dimension != mesh.dimension() - 1) return;
  log.notice("{}: '{}' is a node set, and stands for the {} outer faces whose nodes are all in it.", entry.where(),
             group.name, format_count(mesh.communicator().sum<Size>(std::ssize(group.parts))));
}

void warn_if_no_side(const Log& log, const Mesh& mesh, const std::string& faces, const DeckValue& entry) {
  if (!lacks_side(mesh, faces)) return;
  log.warning(
      "{}: '{}' is an inner surface, and what is given here differs between its sides. Without `side: REGION` the side "
      "may change from face to face.",
      entry.where(), faces);
}

}  // namespace kiln::internal
