#include "problem.hpp"

namespace kiln::apps {
namespace {

std::vector<std::string> velocity_names(int dimension) {
  const std::vector<std::string> names{"ux", "uy", "uz"};
  return {names.begin(), names.begin() + dimension};
}

// `member` is one of `at`, with its component if it has several.
Scope with_member(const Scope& scope, const std::string& name, const std::string& member, int dimension) {
  std::vector<Variable> variables{{name, "at." + member, Variable::Kind::value}};
  for (int d = 0; d < dimension; ++d) {
    variables.push_back({name + "_" + "xyz"[d], fmt::format("at.grad_{}[{}]", member, d), Variable::Kind::gradient});
  }
  return scope.with(variables);
}

std::vector<DeckValue> fluids_of(const Job& job) {
  if (job.dimension() == 1) job.deck["mesh"].fail("a flow needs 2 or 3 dimensions.");
  if (job.degree == 1) job.deck["degree"].fail("a flow needs a degree of at least 2.");
  std::vector<DeckValue> materials = materials_of(job);
  for (const DeckValue& material : materials) {
    material.only({"viscosity", "force", "diffusivity", "source"});
    if (static_cast<bool>(material["diffusivity"]) != static_cast<bool>(materials.front()["diffusivity"])) {
      material.fail("a temperature needs a 'diffusivity' in every material, and only some have one.");
    }
    if (material["source"] && !material["diffusivity"]) material["source"].fail("this needs a 'diffusivity'.");
  }
  return materials;
}

// The viscous term is a Laplacian, which would be wrong if the viscosity varied.
double viscosity_of(const Job& job, const std::vector<DeckValue>& materials) {
  const Scope scope = job.scope.unfollowed();
  Scope with_fields = scope.constants.contains("T") ? scope : scope.with_field("T", job.dimension());
  for (const std::string& name : velocity_names(job.dimension()))
    with_fields = with_fields.with_field(name, job.dimension());
  for (const DeckValue& material : materials) {
    const DeckValue value = material["viscosity"];
    if (!with_fields.expression(value).constant() ||
        scope.positive(value) != scope.positive(materials.front()["viscosity"])) {
      value.fail("the viscosity must be one number for the whole fluid.");
    }
  }
  return scope.positive(materials.front()["viscosity"]);
}

// A steady flow is a saddle point, which needs a pressure of lower degree. Splitting does not.
Space fields_of(Job& job, bool has_temperature) {
  if (job.deck["time"] && !job.mesh.has_only_cubes()) {
    job.deck["time"].fail(
        "steps of a flow need quadrilaterals or hexahedra, which `mesh.simplices: split` makes of any file without "
        "pyramids. On other cells a flow can be steady.");
  }
  std::vector<std::pair<std::string, SpaceOptions>> fields{{"velocity", {job.degree, job.dimension()}},
                                                           {"pressure", {job.degree - (job.deck["time"] ? 0 : 1)}}};
  if (has_temperature) fields.push_back({"T", {job.degree}});
  return job.deck["mesh"].blame([&] { return make_space(job, fields); });
}

}  // namespace

FlowProblem::FlowProblem(Job& its_job)
    : job(its_job),
      materials(fluids_of(job)),
      boundaries(boundaries_of(job)),
      viscosity(viscosity_of(job, materials)),
      faces(sort_faces(its_job, boundaries)),
      space(fields_of(its_job, has_temperature())),
      fixed(space),
      state(space.vector("solution")) {
  Constraints velocities = fixed.of("velocity");
  fix_velocity(job, boundaries, faces, velocities);
  for (const DeckValue& boundary : boundaries) {
    at_most_one_of(boundary, {"temperature", "flux"});
    if (!boundary["temperature"] && !boundary["flux"]) {
      if (boundary["side"]) boundary["side"].fail("only a flux has a side.");
      continue;
    }
    if (!has_temperature()) boundary.fail("this flow has no temperature. Give its materials a 'diffusivity'.");
    Constraints temperatures = fixed.of("T");
    fix(job, temperatures, boundary, boundary["temperature"]);
    check_side(job, boundary, {flux(boundary, "T")});
  }

  std::vector<std::string> names = velocity_names(job.dimension());
  if (has_temperature()) names.emplace_back("T");
  const std::vector<Expression> initial = by_component(job.scope, job.deck["initial"], names);
  space.insert(initial_state(space.field("velocity"), {initial.begin(), initial.begin() + job.dimension()}), "velocity",
               state);
  if (has_temperature()) space.insert(initial_state(space.field("T"), {initial.back()}), "T", state);
  fixed.impose(state);
}

Scope FlowProblem::conduction_scope(const std::string& temperature) const {
  return has_temperature() ? with_member(job.scope, "T", temperature, job.dimension()) : job.scope;
}

Scope FlowProblem::scope(const std::string& velocity, const std::string& temperature) const {
  Scope all = conduction_scope(temperature);
  for (int d = 0; const std::string& name : velocity_names(job.dimension())) {
    all = with_member(all, name, fmt::format("{}[{}]", velocity, d++), job.dimension());
  }
  return all;
}

Scope FlowProblem::whole_scope() const { return with_member(scope("velocity", "T"), "p", "pressure", job.dimension()); }

std::vector<Expression> FlowProblem::force(const DeckValue& material, const Scope& scope) const {
  return by_component(scope, material["force"], velocity_names(job.dimension()));
}

Expression FlowProblem::source(const DeckValue& material, const Scope& scope) const {
  return scope.expression(material["source"].otherwise("0"));
}

Expression FlowProblem::diffusivity(const DeckValue& material, const std::string& temperature) const {
  return coefficient(job, conduction_scope(temperature), material, material["diffusivity"]);
}

Expression FlowProblem::flux(const DeckValue& boundary, const std::string& temperature) const {
  return conduction_scope(temperature).on_faces().expression(boundary["flux"].otherwise("0"));
}

}  // namespace kiln::apps
