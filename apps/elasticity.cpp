// div stress + body force = 0, or with a density, = density u''
#include "kiln/operators/elasticity.hpp"

#include <algorithm>

#include "kiln/driver.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/operators/formula.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/operators/locking.hpp"
#include "kiln/operators/mixed.hpp"

namespace kiln::apps {
namespace {

using operators::Solid;

// Between the points its polynomial may dip below zero.
const Variable plastic_strain{"plastic_strain", "kiln::max(at.state[0], 0)", Variable::Kind::derived};

std::vector<std::string> component_names(const Job& job, const std::string& vector) {
  std::vector<std::string> names{vector + "x", vector + "y", vector + "z"};
  names.resize(job.dimension());
  return names;
}

Space space_from(Job& job, const std::vector<DeckValue>& materials) {
  job.revolve_if_axisymmetric();
  Space space = job.make_space(job.dimension()).as_vector();
  const DeckValue formulation = job.deck["formulation"];
  if (formulation.otherwise("displacement").choice({"displacement", "mixed"}) != "mixed") return space;
  std::vector<std::string> regions(materials.size());
  std::ranges::transform(materials, regions.begin(), &DeckValue::key);
  space = formulation.blame([&] { return operators::with_pressure(space, regions); });
  job.log().progress("            and {} of the pressure", space.global_size() - job.summary.dofs);
  job.summary.dofs = space.global_size();
  return space;
}

Solid solid_from(const Job& job, const DeckValue& material, bool is_mixed) {
  material.only({"model", "young", "poisson", "body_force", "plane", "expansion", "temperature_rise", "density",
                 "yield", "hardening"});
  if (material["plane"] && job.dimension() != 2) material["plane"].fail("this is for meshes of 2 dimensions.");
  if (material["temperature_rise"] && !material["expansion"]) {
    material["temperature_rise"].fail("this does nothing without 'expansion', the strain for each degree.");
  }
  const std::string model = material["model"].otherwise("linear").choice({"linear", "neo_hookean", "j2"});
  const std::string plane = material["plane"].otherwise("strain").choice({"strain", "stress", "axisymmetric"});
  if (is_mixed && plane == "stress") material["plane"].fail("a sheet does not lock, so remove 'formulation'.");
  if (!is_mixed && job.scope.unfollowed().expression(material["poisson"].otherwise("0")).constant() == 0.5) {
    material["poisson"].fail("this must be above -1 and below 0.5, but is 0.5. That needs `formulation: mixed`.");
  }
  Solid solid{.model = model == "linear" ? Solid::Model::linear
                       : model == "j2"   ? Solid::Model::j2
                                         : Solid::Model::neo_hookean,
              .young = coefficient(job, job.scope, material, material["young"]),
              .poisson = coefficient(job, job.scope, material, material["poisson"],
                                     {is_mixed ? 0.0 : -1.0, 0.5, false, is_mixed}),
              .is_plane_stress = plane == "stress",
              .expansion = job.scope.expression(material["expansion"].otherwise("0")),
              .temperature_rise = job.scope.expression(material["temperature_rise"].otherwise("0"))};
  if (model == "j2") {
    solid.yield = coefficient(job, job.scope, material, material["yield"]);
    solid.hardening =
        coefficient(job, job.scope, material, material["hardening"].otherwise("0"), {.includes_lower = true});
  } else if (const DeckValue key = material["yield"] ? material["yield"] : material["hardening"]) {
    key.fail("this needs `model: j2`.");
  }
  return solid;
}

// A load on the displacement alone.
Operator load_on(const Space& space, std::vector<Expression> force, const Over& over) {
  force.resize(space.components());
  return operators::load(space, force, over);
}

// Nothing unless the deck asks for modes, or for time steps of a body that has a density.
std::optional<Operator> inertia_from(const Job& job, const Space& space, const std::vector<DeckValue>& materials) {
  const auto has_density = [](const DeckValue& material) { return static_cast<bool>(material["density"]); };
  if (!job.deck["modes"] && !(job.deck["time"] && std::ranges::any_of(materials, has_density))) return {};
  if (space.has_fields())
    job.deck["formulation"].fail("modes and dynamics need displacements alone. Against locking, use degree 4 or more.");
  return sum_over(materials, [&](const DeckValue& material) {
    if (!has_density(material)) material.fail("modes and dynamics need a 'density' in every material.");
    const Expression density = coefficient(job, job.scope, material, material["density"]);
    return material["density"].blame([&] { return operators::inertia(space, density, job.in(material.key())); });
  });
}

// Stresses and pressures depend on the material, so they are put together from one piece for each.
struct Body {
  const Job& job;
  Space space;
  std::vector<std::pair<DeckValue, Solid>> materials;
  std::vector<std::pair<std::string, Field>> known;  // The velocity, and the state at points.
  std::optional<Quantity> plastic;

  auto sum_of_pieces(const Over& over, const DeckValue& blamed, const auto& piece) const {
    std::vector<std::pair<Solid, Over>> parts;
    for (const auto& [material, solid] : materials) {
      if (const std::optional<Over> part = overlap(job, material, over, blamed)) parts.emplace_back(solid, *part);
    }
    if (parts.empty()) blamed.fail("this group is empty.");
    return sum_over(parts, [&](const auto& part) { return piece(part.first, part.second); });
  }

  Operator pressure(const Expression& amount, const DeckValue& boundary) const {
    return sum_of_pieces(job.on(boundary), boundary, [&](const Solid& solid, const Over& faces) {
      return operators::pressure(space, solid, amount, faces);
    });
  }

  Quantity quantity(const std::vector<Expression>& parts, const Over& over, const DeckValue& blamed) const {
    if (!parts.front().uses(Variable::Kind::derived)) return {space, operators::formula(job.runtime, parts), over};
    return sum_of_pieces(over, blamed, [&](const Solid& solid, const Over& region) {
      return operators::of_stress(space, solid, parts, region,
                                  known.empty() ? std::nullopt : std::optional(Field::several(known)));
    });
  }

  void complete_results(const Vector& u, std::vector<ResultField>& fields) const {
    if (space.has_fields()) {
      fields.pop_back();  // The stress has all that the pressure would tell.
      fields.front().name = "displacement";
    }
    const Scope scope = Scope().with(operators::stress_variables());
    std::vector<Expression> all;
    all.reserve(scope.variables.size());
    for (const Variable& variable : scope.variables) all.push_back(scope.parse(variable.name));
    const Over whole = job.in("all");
    const double time = job.summary.time;
    fields.push_back(derived_field("stress", quantity({all.begin(), all.end() - 1}, whole, job.deck), u, 9,
                                   ResultField::Shape::tensor, time));
    fields.push_back(derived_field("von_mises", quantity({all.back()}, whole, job.deck), u, 1, {}, time));
    if (plastic) fields.push_back(derived_field(plastic_strain.name, *plastic, u, 1, {}, time));
  }

  void warn_of_large_plastic_strain(const Vector& u) const {
    constexpr double most = 0.2;
    if (const double largest = plastic ? plastic->max(u) : 0; largest > most) {
      job.log().warning(
          "the plastic strain reaches {:.3g}, and `j2` holds only for small strains. Unless that is at a sharp corner "
          "alone, the body is at or past collapse, and the result is not physical.",
          largest);
    }
  }
};

void add_boundaries(const Body& body, const Scope& scope, Operator& balance, Constraints& all_fixed) {
  const Job& job = body.job;
  Constraints fixed = body.space.has_fields() ? all_fixed.of("u") : all_fixed;
  const std::vector<std::string> names = component_names(job, "u");
  if (is_revolved(job.mesh)) fixed.fix(axis_group, 0, 0);
  std::vector<std::string> keys = names;
  keys.insert(keys.end(), {"traction", "pressure", "force", "side"});
  for (const DeckValue& boundary : boundaries_of(job)) {
    boundary.only(keys);
    for (int d = 0; d < job.dimension(); ++d) fix(job, fixed, boundary, boundary[names[d]], d);
    const std::vector<Expression> traction = by_component(scope.on_faces(), boundary["traction"], names);
    check_side(job, boundary, traction, static_cast<bool>(boundary["pressure"]));
    if (boundary["traction"]) balance += load_on(body.space, traction, job.on(boundary));
    if (boundary["pressure"]) balance += body.pressure(scope.on_faces().expression(boundary["pressure"]), boundary);
    if (!boundary["force"]) continue;
    const std::vector<Expression> force = by_component(scope.on_faces(), boundary["force"], names);
    const Group& group = job.mesh.group(boundary.key());
    const Over over = group.dimension == job.dimension() - 1 ? job.on(boundary) : job.in(boundary.key());
    boundary["force"].blame([&] { operators::add_total_load(balance, force, group, over); });
  }
}

// The displacement, and if the body moves also its velocity.
std::pair<Vector, std::optional<Vector>> initial_motion(const Job& job, const Space& space, bool moves) {
  const DeckValue initial = job.deck["initial"];
  std::vector<std::string> names = component_names(job, "u");
  for (const std::string& name : component_names(job, "v")) {
    if (!moves && initial.is_map() && initial[name])
      initial[name].fail("only a run with 'time' and a 'density' has a velocity.");
    names.push_back(name);
  }
  // A list has only the displacement.
  if (!initial.is_map()) names.resize(job.dimension());
  std::vector<Expression> values = by_component(job.scope, initial, names);
  values.resize(std::size_t{2} * job.dimension());
  const auto middle = values.begin() + job.dimension();
  Vector u = initial_state(space.has_fields() ? space.field("u") : space, {values.begin(), middle});
  if (space.has_fields()) space.insert(std::exchange(u, space.vector("solution")), "u", u);
  if (!moves) return {std::move(u), std::nullopt};
  return {std::move(u), initial_state(space, {middle, values.end()})};
}

// A parameter of the same name hides one.
Scope with_derived(const Job& job, const Scope& scope, bool moves, bool yields) {
  std::vector<Variable> variables;
  for (int d = 0; const std::string& name : component_names(job, "v")) {
    if (moves) variables.push_back({name, fmt::format("at.velocity[{}]", d++), Variable::Kind::derived});
  }
  if (yields) variables.push_back(plastic_strain);
  std::erase_if(variables, [&](const Variable& variable) { return job.scope.constants.contains(variable.name); });
  return scope.with(variables).with(operators::stress_variables());
}

}  // namespace

void elasticity(Job& job) {
  const int dimension = job.dimension();
  if (dimension == 1) job.deck["mesh"].fail("elasticity needs a mesh of 2 or 3 dimensions.");
  const std::vector<DeckValue> materials = materials_of(job);
  const Space space = space_from(job, materials);
  const std::vector<std::string> names = component_names(job, "u");
  Scope scope = job.scope;
  for (int d = 0; d < dimension; ++d) scope = scope.with_field(names[d], dimension, d);

  Body body{job, space};
  Operator balance = sum_over(materials, [&](const DeckValue& material) {
    const Over region = job.in(material.key());
    const Solid& solid = body.materials.emplace_back(material, solid_from(job, material, space.has_fields())).second;
    if (const auto risk = operators::locking_risk(space, solid, region))
      job.log().notice("{}: {}", material.where(), *risk);
    const Operator stress = operators::elasticity(space, solid, region);
    const DeckValue force = material["body_force"];
    return force ? stress + load_on(space, by_component(scope, force, names), region) : stress;
  });
  Constraints fixed(space);
  add_boundaries(body, scope, balance, fixed);

  const std::optional<Operator> inertia = inertia_from(job, space, materials);
  const auto [u, v] = initial_motion(job, space, inertia && job.deck["time"]);
  if (v) body.known.emplace_back("velocity", Field::value(space, *v));
  if (balance.has_point_state()) {
    body.known.emplace_back("state", balance.point_state());
    body.plastic = body.quantity({Scope().with({plastic_strain}).parse(plastic_strain.name)}, job.in("all"), job.deck);
  }
  const auto quantity = [&](const Expression& value, const Over& over, const DeckValue& entry) {
    return body.quantity({value}, over, entry);
  };
  Model model{space, Reports(job, with_derived(job, scope, v.has_value(), balance.has_point_state()), quantity),
              [&](std::vector<ResultField>& fields) { body.complete_results(u, fields); }};
  constexpr auto vector = ResultField::Shape::vector;
  model.with_state("displacement", u, vector);
  if (job.deck["modes"]) {
    solve_modes(job, model, balance, *inertia, fixed);
  } else if (v) {
    model.with_state("velocity", *v, vector).with_state("acceleration", space.vector("acceleration"), vector);
    solve_second_order(job, model, balance, *inertia, fixed);
  } else {
    (job.deck["time"] ? solve_quasi_static : solve)(job, model, balance, fixed);
  }
  body.warn_of_large_plastic_strain(u);
  // The stress is finite at the quadrature points of any solution, but an element may still fold between them.
  for (const auto& [material, solid] : body.materials) {
    if (solid.model != Solid::Model::neo_hookean) continue;
    const bool is_mixed = space.has_fields();
    warn_of_inverted_elements(job, is_mixed ? space.field("u") : space, is_mixed ? space.extract(u, "u") : u.share(),
                              material.key());
  }
}

}  // namespace kiln::apps
