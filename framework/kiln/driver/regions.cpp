#include "kiln/driver/regions.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/text.hpp"
#include "kiln/deck/formulas.hpp"
#include "kiln/driver/reporting/sides.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operator/sampling.hpp"

namespace kiln {
namespace {

// [element]
std::vector<bool> members(const Mesh& mesh, const Group& group) {
  std::vector<bool> is_member(mesh.elements());
  for (const ElementPart& part : group.parts) is_member[part.element] = true;
  return is_member;
}

Size count_within(const Mesh& mesh, const Group& group, const std::vector<bool>& chosen) {
  const Size here = std::ranges::count_if(group.parts, [&](const ElementPart& part) { return chosen[part.element]; });
  return mesh.communicator().sum(here);
}

Size count_of(const Mesh& mesh, const Group& group) { return mesh.communicator().sum<Size>(std::ssize(group.parts)); }

[[noreturn]] void fail_uncovered(const Job& job, const std::vector<bool>& is_bare, Size count) {
  std::vector<std::string> bare, all{"all"};
  for (const Group& group : job.mesh.groups()) {
    if (group.dimension != job.dimension()) continue;
    all.push_back(name_of(group));
    if (count_within(job.mesh, group, is_bare) > 0) bare.push_back("'" + all.back() + "'");
  }
  job.deck["materials"].fail("{} elements{} have no material. The mesh's regions are: {}.",
                             internal::format_count(count), bare.empty() ? "" : " of " + internal::join(bare),
                             internal::join(all));
}

}  // namespace

std::vector<DeckValue> materials_of(const Job& job) {
  const Mesh& mesh = job.mesh;
  std::vector<DeckValue> materials = job.deck["materials"].entries();
  std::vector<bool> is_bare(mesh.elements(), true);
  for (const DeckValue& material : materials) {
    const Group& region = *material.blame([&] { return &mesh.region(material.key()); });
    if (count_within(mesh, region, is_bare) < count_of(mesh, region)) {
      const auto other = std::ranges::find_if(materials, [&](const DeckValue& earlier) {
        return count_within(mesh, region, members(mesh, mesh.region(earlier.key()))) > 0;
      });
      material.fail("the regions '{}' and '{}' share elements, and an element can have only one material.",
                    other->key(), material.key());
    }
    for (const ElementPart& part : region.parts) is_bare[part.element] = false;
  }
  const Size bare = mesh.communicator().sum<Size>(std::count(is_bare.begin(), is_bare.end(), true));
  if (bare > 0) fail_uncovered(job, is_bare, bare);
  return materials;
}

std::vector<DeckValue> boundaries_of(const Job& job) {
  std::vector<DeckValue> boundaries = job.deck["boundaries"].entries();
  std::map<const Group*, std::string> keys;
  for (const DeckValue& boundary : boundaries) {
    const Group* group = boundary.blame([&] { return &job.mesh.group(boundary.key()); });
    if (const auto [earlier, is_new] = keys.emplace(group, boundary.key()); !is_new) {
      boundary.fail("this is the same group as '{}'.", earlier->second);
    }
    if (count_of(job.mesh, *group) == 0)
      boundary.fail("this boundary has no faces, so its conditions would do nothing.");
    internal::note_if_node_set(job.log(), job.mesh, *group, boundary);
    const bool has_only_force = boundary.is_map() && boundary["force"] && boundary.entries().size() == 1;
    if (group->dimension == job.dimension() && !has_only_force) {
      job.log().notice("{}: this is the region '{}', so its value is fixed throughout.", boundary.where(),
                       name_of(*group));
    }
  }
  return boundaries;
}

void at_most_one_of(const DeckValue& boundary, const std::vector<std::string>& keys) {
  std::vector<std::string> given;
  for (const std::string& key : keys) {
    if (boundary[key]) given.push_back(key);
  }
  if (given.size() > 1) boundary.fail("a boundary cannot have both '{}' and '{}'.", given[0], given[1]);
}

void check_side(const Job& job, const DeckValue& boundary, const std::vector<Expression>& loads, bool is_one_sided) {
  if (boundary["side"]) {
    internal::seen_from(job.mesh, boundary.key(), boundary["side"]);
  } else if (is_one_sided || std::ranges::any_of(loads, internal::depends_on_side)) {
    internal::warn_if_no_side(job.log(), job.mesh, job.on(boundary).boundary, boundary);
  }
}

std::optional<Over> overlap(const Job& job, const DeckValue& material, Over over, const DeckValue& blamed) {
  const Mesh& mesh = job.mesh;
  const Group& filled = mesh.region(material.key());
  const Group& wanted = over.boundary.empty() ? mesh.region(over.region) : mesh.boundary(over.boundary);
  const Size shared = count_within(mesh, wanted, members(mesh, filled));
  if (shared == 0) return {};
  if (shared == count_of(mesh, wanted)) return over;
  if (over.boundary.empty() && shared < count_of(mesh, filled)) {
    blamed.fail("'{}' must lie within the region '{}' of a material, or hold all of it.", over.region, material.key());
  }
  over.region = material.key();
  return over;
}

std::vector<Expression> by_component(const Scope& scope, const DeckValue& value,
                                     const std::vector<std::string>& names) {
  std::vector<Expression> parsed;
  if (value && !value.is_map()) {
    for (const DeckValue& item : value.items(std::ssize(names))) parsed.push_back(scope.expression(item));
  } else {
    for (const std::string& name : names) parsed.push_back(scope.expression(value.only(names)[name].otherwise("0")));
  }
  return parsed;
}

void fix(const Job& job, Constraints& constraints, const DeckValue& boundary, const DeckValue& value, int component) {
  if (!value) return;
  const Expression expression = job.scope.expression(value);
  if (expression.uses(Variable::Kind::element)) {
    value.fail("a fixed value cannot use element_size, since its nodes lie between elements.");
  }
  if (const std::optional<double> number = expression.constant()) {
    constraints.fix(boundary.key(), *number, component);
  } else {
    constraints.fix(boundary.key(), internal::value_qfunction(job.runtime, {expression}), component);
  }
}

Vector initial_state(const Space& space, const std::vector<Expression>& components) {
  if (std::ssize(components) != space.components()) {
    throw InputError("initial_state needs an expression for each of {} components, but got {}.", space.components(),
                     components.size());
  }
  if (std::ranges::any_of(components, [](const Expression& part) { return part.uses(Variable::Kind::element); })) {
    return Quantity(space, internal::value_qfunction(space.runtime(), components))
        .at_nodes(space.vector(), space.components());
  }
  // A uniform state needs no kernel.
  const std::optional<double> first = components.front().constant();
  if (!first || std::ranges::count(components, first, &Expression::constant) < std::ssize(components)) {
    return interpolate(space, internal::value_qfunction(space.runtime(), components));
  }
  Vector state = space.vector("solution");
  fill(state, *first);
  return state;
}

}  // namespace kiln
