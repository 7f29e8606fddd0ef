// capacity T' = div(conductivity grad T) + source, or with an enthalpy H(T), H' on the left
#include "kiln/operators/heat.hpp"

#include "kiln/driver.hpp"
#include "kiln/operators/load.hpp"

namespace kiln::apps {
namespace {

operators::Conductor conductor(const Job& job, const Scope& scope, const DeckValue& material) {
  material.only({"conductivity", "capacity", "enthalpy", "source", "plane"});
  if (material["plane"]) material["plane"].choice({"axisymmetric"});
  if (material["enthalpy"] && material["capacity"]) {
    material.fail("'enthalpy' stands instead of 'capacity', which is its slope. Give only one.");
  }
  const DeckValue capacity = material["capacity"].otherwise(material["enthalpy"] ? "0" : "1");
  const bool is_transient = static_cast<bool>(job.deck["time"]);
  return {.capacity = coefficient(job, scope, material, capacity, {.includes_lower = true}),
          .source = scope.expression(material["source"].otherwise("0")),
          .conductivities = matrix_coefficient(job, scope, material, material["conductivity"], is_transient)};
}

}  // namespace

void heat(Job& job) {
  job.revolve_if_axisymmetric();
  const Space space = job.make_space();
  const Scope scope = job.scope.with_field("T", job.dimension());

  std::optional<Stages> stages;
  Operator balance = sum_over(materials_of(job), [&](const DeckValue& material) {
    const Over region = job.in(material.key());
    Operator conduction = operators::heat(space, conductor(job, scope, material), region);
    if (!material["enthalpy"]) return conduction;
    if (!stages) stages.emplace(space);
    const Expression enthalpy = scope.expression(material["enthalpy"]);
    const Operator storage =
        material["enthalpy"].blame([&] { return operators::stored_heat(space, enthalpy, *stages, region); });
    return job.deck["time"] ? conduction + storage : conduction;
  });
  Constraints fixed(space);
  for (const DeckValue& boundary : boundaries_of(job)) {
    at_most_one_of(boundary.only({"temperature", "flux", "side"}), {"temperature", "flux"});
    fix(job, fixed, boundary, boundary["temperature"]);
    const Expression flux = scope.on_faces().expression(boundary["flux"].otherwise("0"));
    check_side(job, boundary, {flux});
    if (boundary["flux"]) balance += operators::load(space, {flux}, job.on(boundary));
  }

  const Vector temperature = initial_state(space, by_component(job.scope, job.deck["initial"], {"T"}));
  Model model{space, Reports(job, scope, space)};
  if (stages) model.stages = &*stages;
  solve(job, model.with_state("T", temperature), balance, fixed);
}

}  // namespace kiln::apps
