// div stress + body force = 0, or with a density, = density u''
#include "kiln/operators/elasticity.hpp"

#include <algorithm>

#include "kiln/driver.hpp"
#include "kiln/operators/formula.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/operators/locking.hpp"

namespace kiln::apps {
namespace {

using operators::Solid;

std::vector<std::string> component_names(const Job& job, const std::string& vector) {
  std::vector<std::string> names{vector + "x", vector + "y", vector + "z"};
  names.resize(job.dimension());
  return names;
}

Solid solid_from(const Job& job, const DeckValue& material) {
  material.only({"model", "young", "poisson", "body_force", "plane", "expansion", "temperature_rise", "density"});
  if (material["plane"] && job.dimension() != 2) material["plane"].fail("this is for meshes of 2 dimensions.");
  if (material["temperature_rise"] && !material["expansion"]) {
    material["temperature_rise"].fail("this does nothing without 'expansion', the strain for each degree.");
  }
  const bool is_linear = material["model"].otherwise("linear").choice({"linear", "neo_hookean"}) == "linear";
  return {.model = is_linear ? Solid::Model::linear : Solid::Model::neo_hookean,
          .young = coefficient(job, job.scope, material, material["young"]),
          .poisson = coefficient(job, job.scope, material, material["poisson"], {-1, 0.5}),
          .is_plane_stress = material["plane"].otherwise("strain").choice({"strain", "stress"}) == "stress",
          .expansion = job.scope.expression(material["expansion"].otherwise("0")),
          .temperature_rise = job.scope.expression(material["temperature_rise"].otherwise("0"))};
}

// Nothing unless the deck asks for modes, or for time steps of a body that has a density.
std::optional<Operator> inertia_from(const Job& job, const Space& space, const std::vector<DeckValue>& materials) {
  const auto has_density = [](const DeckValue& material) { return static_cast<bool>(material["density"]); };
  if (!job.deck["modes"] && !(job.deck["time"] && std::ranges::any_of(materials, has_density))) return {};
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
  std::optional<Field> velocity;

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
      return operators::of_stress(space, solid, parts, region, velocity);
    });
  }

  void add_stresses(const Vector& u, std::vector<ResultField>& fields) const {
    const Scope scope = Scope().with(operators::stress_variables());
    std::vector<Expression> all;
    all.reserve(scope.variables.size());
    for (const Variable& variable : scope.variables) all.push_back(scope.parse(variable.name));
    const Over whole = job.in("all");
    const double time = job.summary.time;
    fields.push_back(derived_field("stress", quantity({all.begin(), all.end() - 1}, whole, job.deck), u, 9,
                                   ResultField::Shape::tensor, time));
    fields.push_back(derived_field("von_mises", quantity({all.back()}, whole, job.deck), u, 1, {}, time));
  }
};

void add_boundaries(const Body& body, const Scope& scope, Operator& balance, Constraints& fixed) {
  const Job& job = body.job;
  const std::vector<std::string> names = component_names(job, "u");
  std::vector<std::string> keys = names;
  keys.insert(keys.end(), {"traction", "pressure", "force", "side"});
  for (const DeckValue& boundary : boundaries_of(job)) {
    boundary.only(keys);
    for (int d = 0; d < job.dimension(); ++d) fix(job, fixed, boundary, boundary[names[d]], d);
    const std::vector<Expression> traction = by_component(scope.on_faces(), boundary["traction"], names);
    check_side(job, boundary, traction, static_cast<bool>(boundary["pressure"]));
    if (boundary["traction"]) balance += operators::load(body.space, traction, job.on(boundary));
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
  Vector u = initial_state(space, {values.begin(), middle});
  if (!moves) return {std::move(u), std::nullopt};
  return {std::move(u), initial_state(space, {middle, values.end()})};
}

// A parameter of the same name hides a component.
std::vector<Variable> velocity_variables(const Job& job) {
  std::vector<Variable> variables;
  for (int d = 0; const std::string& name : component_names(job, "v")) {
    const Variable component{name, fmt::format("at.known[{}]", d++), Variable::Kind::derived};
    if (!job.scope.constants.contains(name)) variables.push_back(component);
  }
  return variables;
}

}  // namespace

void elasticity(Job& job) {
  const int dimension = job.dimension();
  if (dimension == 1) job.deck["mesh"].fail("elasticity needs a mesh of 2 or 3 dimensions.");
  const Space space = job.make_space(dimension).as_vector();
  const std::vector<std::string> names = component_names(job, "u");
  Scope scope = job.scope;
  for (int d = 0; d < dimension; ++d) scope = scope.with_field(names[d], dimension, d);

  Body body{job, space};
  const std::vector<DeckValue> materials = materials_of(job);
  Operator balance = sum_over(materials, [&](const DeckValue& material) {
    const Over region = job.in(material.key());
    const Solid& solid = body.materials.emplace_back(material, solid_from(job, material)).second;
    if (const auto risk = operators::locking_risk(space, solid, region))
      job.log().notice("{}: {}", material.where(), *risk);
    const Operator stress = operators::elasticity(space, solid, region);
    const DeckValue force = material["body_force"];
    return force ? stress + operators::load(space, by_component(scope, force, names), region) : stress;
  });
  Constraints fixed(space);
  add_boundaries(body, scope, balance, fixed);

  const std::optional<Operator> inertia = inertia_from(job, space, materials);
  const auto [u, v] = initial_motion(job, space, inertia && job.deck["time"]);
  if (v) {
    body.velocity = Field::value(space, *v);
    scope = scope.with(velocity_variables(job));
  }
  const auto quantity = [&](const Expression& value, const Over& over, const DeckValue& entry) {
    return body.quantity({value}, over, entry);
  };
  Model model{space, Reports(job, scope.with(operators::stress_variables()), quantity),
              [&](std::vector<ResultField>& fields) { body.add_stresses(u, fields); }};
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
  // The stress is finite at the quadrature points of any solution, but an element may still fold between them.
  for (const auto& [material, solid] : body.materials) {
    if (solid.model == Solid::Model::neo_hookean) warn_of_inverted_elements(job, space, u, material.key());
  }
}

}  // namespace kiln::apps
