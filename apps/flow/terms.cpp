#include "terms.hpp"

#include "kiln/operators/heat.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/operators/mass.hpp"

namespace kiln::apps {
namespace {

// Advection is a product of three polynomials. Integrating it exactly keeps aliasing from feeding the shortest waves.
Operator advection(const Job& job, const Field& velocity, const Space& space) {
  const Quadrature rule = job.deck["quadrature"] ? job.quadrature : Quadrature::exact_to(3 * job.degree);
  return {splitting_function(job, "Advection"),
          {Field::jacobian(), Field::weight(), velocity, Field::gradient(space)},
          {Field::value(space)},
          {.quadrature = rule}};
}

}  // namespace

QFunction splitting_function(const Job& job, const std::string& name) {
  return QFunction::from_source(job.runtime, "#include \"kiln/qfunctions/flow_splitting.hpp\"",
                                "kiln::qfunctions::" + name);
}

Over nodes_in(const Job& job, const std::string& region) { return {region, "", Quadrature::lobatto(job.degree + 1)}; }

Over nodes_on(const Job& job, const std::string& faces) { return {"all", faces, Quadrature::lobatto(job.degree + 1)}; }

Vector diagonal_mass(const Space& space, const Over& nodes) {
  Vector ones = space.vector(), mass = space.vector("mass");
  fill(ones, 1);
  operators::mass(space, {.over = nodes}).apply(ones, mass);
  return mass;
}

Operator explicit_momentum(const FlowProblem& problem, const std::optional<Vector>& temperature) {
  const Space& space = problem.space.field("velocity");
  std::optional<Field> known;
  if (temperature) known = Field::value(problem.space.field("T"), *temperature);
  Operator terms = advection(problem.job, Field::value(space), space);
  for (const DeckValue& material : problem.materials) {
    if (!material["force"]) continue;
    terms += operators::load(space, problem.force(material, problem.scope("u", "known")),
                             nodes_in(problem.job, material.key()), known);
  }
  return terms;
}

Operator implicit_momentum(const FlowProblem& problem, const Vector& p) {
  const Job& job = problem.job;
  const Space& space = problem.space.field("velocity");
  Operator terms(space, splitting_function(job, "ViscousStep").set("viscosity", problem.viscosity), nodes_in(job));
  terms += Operator(splitting_function(job, "PressureGradient"),
                    {Field::jacobian(), Field::weight(), Field::gradient(problem.space.field("pressure"), p)},
                    {Field::value(space)}, nodes_in(job));
  if (problem.faces.outflow) terms += pressure_on(problem, *problem.faces.outflow, p);
  return terms;
}

Operator explicit_heat(const FlowProblem& problem, const Vector& u) {
  const Space& space = problem.space.field("T");
  const Field velocity = Field::value(problem.space.field("velocity"), u);
  Operator terms = advection(problem.job, velocity, space);
  for (const DeckValue& material : problem.materials) {
    if (!material["source"]) continue;
    terms += operators::load(space, {problem.source(material, problem.scope("known", "u"))},
                             nodes_in(problem.job, material.key()), velocity);
  }
  return terms;
}

Operator implicit_heat(const FlowProblem& problem) {
  const Job& job = problem.job;
  const Space& space = problem.space.field("T");
  Operator terms = sum_over(problem.materials, [&](const DeckValue& material) {
    return operators::heat(space, {problem.diffusivity(material, "u")}, nodes_in(job, material.key()));
  });
  for (const DeckValue& boundary : problem.boundaries) {
    if (!boundary["flux"]) continue;
    terms += operators::load(space, {problem.flux(boundary, "u")}, nodes_on(job, job.on(boundary).boundary));
  }
  return terms;
}

Operator pressure_on(const FlowProblem& problem, const std::string& faces, const Vector& p) {
  return {splitting_function(problem.job, "PressureOnFaces"),
          {Field::normal(), Field::measure(), Field::value(problem.space.field("pressure"), p)},
          {Field::value(problem.space.field("velocity"))},
          nodes_on(problem.job, faces)};
}

}  // namespace kiln::apps
