// div stress + body force = 0
#include "kiln/operators/elasticity.hpp"

#include "apps/apps.hpp"
#include "apps/run/regions.hpp"
#include "apps/run/solve.hpp"
#include "kiln/operators/formula.hpp"
#include "kiln/operators/load.hpp"

namespace kiln::apps {
namespace {

using operators::Solid;

Solid solid(const Job& job, const DeckValue& material) {
  material.only({"model", "young", "poisson", "body_force", "plane"});
  if (material["plane"] && job.dimension() != 2) material["plane"].fail("this is for meshes of 2 dimensions.");
  const bool is_linear = material["model"].otherwise("linear").choice({"linear", "neo_hookean"}) == "linear";
  return {.model = is_linear ? Solid::Model::linear : Solid::Model::neo_hookean,
          .young = coefficient(job.scope, material["young"], 0),
          .poisson = coefficient(job.scope, material["poisson"], -1, 0.5),
          .is_plane_stress = material["plane"].otherwise("strain").choice({"strain", "stress"}) == "stress"};
}

// Sums term(solid, part) over the parts of a region or boundary that are of one material each.
auto sum_over_solids(const Job& job, const Over& over, const DeckValue& blamed, const auto& term) {
  std::vector<std::pair<Solid, Over>> parts;
  for (const DeckValue& material : job.deck["materials"].entries()) {
    if (const auto part = overlap(job, material, over, blamed)) parts.emplace_back(solid(job, material), *part);
  }
  if (parts.empty()) blamed.fail("this group is empty.");
  return sum_over(parts, [&](const auto& part) { return term(part.first, part.second); });
}

Quantity quantity(const Job& job, const Space& space, const std::vector<Expression>& components, const Over& over,
                  const DeckValue& blamed) {
  if (!components.front().uses(Variable::Kind::derived))
    return {space, operators::formula(job.runtime, components), over};
  return sum_over_solids(job, over, blamed, [&](const Solid& material, const Over& part) {
    return operators::of_stress(space, material, components, part);
  });
}

Model model_of(const Job& job, const Space& space, const Scope& displacements, const Vector& u) {
  const Scope scope = displacements.with(operators::stress_variables());
  const Reports reports(job, scope, [&](const Expression& expression, const Over& over, const DeckValue& entry) {
    return quantity(job, space, {expression}, over, entry);
  });
  const auto add_stresses = [&job, &space, &u, scope](std::vector<ResultField>& fields) {
    std::vector<Expression> all;
    for (const Variable& variable : operators::stress_variables()) all.push_back(scope.parse(variable.name));
    const auto at_nodes = [&](const std::vector<Expression>& components) {
      return quantity(job, space, components, job.in("all"), job.deck).at_nodes(u, std::ssize(components));
    };
    fields.push_back({"stress", at_nodes({all.begin(), all.end() - 1})});
    fields.push_back({"von_mises", at_nodes({all.back()})});
  };
  return {space, reports, add_stresses};
}

}  // namespace

void elasticity(Job& job) {
  const int dimension = job.dimension();
  if (dimension == 1) job.deck["mesh"].fail("elasticity needs a mesh of 2 or 3 dimensions.");
  const Space space = job.make_space(dimension);
  std::vector<std::string> names{"ux", "uy", "uz"};
  names.resize(dimension);
  Scope scope = job.scope;
  for (int d = 0; d < dimension; ++d) scope = scope.with_field(names[d], dimension, d);
  const auto force = [&](const DeckValue& value, const Over& over) {
    return operators::load(space, by_component(scope, value, names), over);
  };

  Operator balance = sum_over(materials_of(job), [&](const DeckValue& material) {
    const Over region = job.in(material.key());
    const Operator stress = operators::elasticity(space, solid(job, material), region);
    return material["body_force"] ? stress + force(material["body_force"], region) : stress;
  });
  Constraints fixed(space);
  std::vector<std::string> boundary_keys = names;
  boundary_keys.insert(boundary_keys.end(), {"traction", "pressure"});
  for (const DeckValue& boundary : boundaries_of(job)) {
    boundary.only(boundary_keys);
    for (int d = 0; d < dimension; ++d) fix(job, fixed, boundary, boundary[names[d]], d);
    if (boundary["traction"]) balance += force(boundary["traction"], job.on(boundary));
    if (!boundary["pressure"]) continue;
    balance += sum_over_solids(job, job.on(boundary), boundary, [&](const Solid& material, const Over& faces) {
      return operators::pressure(space, material, scope.expression(boundary["pressure"]), faces);
    });
  }

  const Vector u = initial_state(space, by_component(job.scope, job.deck["initial"], names));
  Model model = model_of(job, space, scope, u);
  solve(job, model.with_state("displacement", u, ResultField::Shape::vector), balance, fixed);
}

}  // namespace kiln::apps
