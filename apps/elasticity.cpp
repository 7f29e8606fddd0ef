// div stress + body force = 0
#include "kiln/operators/elasticity.hpp"

#include "kiln/driver.hpp"
#include "kiln/operators/formula.hpp"
#include "kiln/operators/load.hpp"

namespace kiln::apps {
namespace {

using operators::Solid;

Solid solid_from(const Job& job, const DeckValue& material) {
  material.only({"model", "young", "poisson", "body_force", "plane"});
  if (material["plane"] && job.dimension() != 2) material["plane"].fail("this is for meshes of 2 dimensions.");
  const bool is_linear = material["model"].otherwise("linear").choice({"linear", "neo_hookean"}) == "linear";
  return {.model = is_linear ? Solid::Model::linear : Solid::Model::neo_hookean,
          .young = coefficient(job, job.scope, material, material["young"]),
          .poisson = coefficient(job, job.scope, material, material["poisson"], {-1, 0.5}),
          .is_plane_stress = material["plane"].otherwise("strain").choice({"strain", "stress"}) == "stress"};
}

// Stresses and pressures depend on the material, so they are put together from one piece for each.
struct Body {
  const Job& job;
  Space space;
  std::vector<std::pair<DeckValue, Solid>> materials;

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
      return operators::of_stress(space, solid, parts, region);
    });
  }

  void add_stresses(const Vector& u, std::vector<ResultField>& fields) const {
    const Scope scope = Scope().with(operators::stress_variables());
    std::vector<Expression> all;
    all.reserve(scope.variables.size());
    for (const Variable& variable : scope.variables) all.push_back(scope.parse(variable.name));
    const Over whole = job.in("all");
    fields.push_back(derived_field("stress", quantity({all.begin(), all.end() - 1}, whole, job.deck), u, 9,
                                   ResultField::Shape::tensor));
    fields.push_back(derived_field("von_mises", quantity({all.back()}, whole, job.deck), u));
  }
};

}  // namespace

void elasticity(Job& job) {
  const int dimension = job.dimension();
  if (dimension == 1) job.deck["mesh"].fail("elasticity needs a mesh of 2 or 3 dimensions.");
  const Space space = job.make_space(dimension).as_vector();
  std::vector<std::string> names{"ux", "uy", "uz"};
  names.resize(dimension);
  Scope scope = job.scope;
  for (int d = 0; d < dimension; ++d) scope = scope.with_field(names[d], dimension, d);

  Body body{job, space};
  Operator balance = sum_over(materials_of(job), [&](const DeckValue& material) {
    const Over region = job.in(material.key());
    const Solid& solid = body.materials.emplace_back(material, solid_from(job, material)).second;
    const Operator stress = operators::elasticity(space, solid, region);
    const DeckValue force = material["body_force"];
    return force ? stress + operators::load(space, by_component(scope, force, names), region) : stress;
  });
  Constraints fixed(space);
  std::vector<std::string> boundary_keys = names;
  boundary_keys.insert(boundary_keys.end(), {"traction", "pressure", "side"});
  for (const DeckValue& boundary : boundaries_of(job)) {
    boundary.only(boundary_keys);
    for (int d = 0; d < dimension; ++d) fix(job, fixed, boundary, boundary[names[d]], d);
    const std::vector<Expression> traction = by_component(scope.on_faces(), boundary["traction"], names);
    check_side(job, boundary, traction, static_cast<bool>(boundary["pressure"]));
    if (boundary["traction"]) balance += operators::load(space, traction, job.on(boundary));
    if (boundary["pressure"]) balance += body.pressure(scope.on_faces().expression(boundary["pressure"]), boundary);
  }

  const Vector u = initial_state(space, by_component(job.scope, job.deck["initial"], names));
  const auto quantity = [&](const Expression& value, const Over& over, const DeckValue& entry) {
    return body.quantity({value}, over, entry);
  };
  Model model{space, Reports(job, scope.with(operators::stress_variables()), quantity),
              [&](std::vector<ResultField>& fields) { body.add_stresses(u, fields); }};
  solve(job, model.with_state("displacement", u, ResultField::Shape::vector), balance, fixed);
  // The stress is finite at the quadrature points of any solution, but an element may still fold between them.
  for (const auto& [material, solid] : body.materials) {
    if (solid.model == Solid::Model::neo_hookean) warn_of_inverted_elements(job, space, u, material.key());
  }
}

}  // namespace kiln::apps
