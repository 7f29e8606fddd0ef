// capacity T' = div(conductivity grad T) + source
#include "kiln/operators/heat.hpp"

#include "kiln/driver.hpp"
#include "kiln/operators/load.hpp"

namespace kiln::apps {
namespace {

operators::Conductor conductor(const Job& job, const Scope& scope, const DeckValue& material) {
  material.only({"conductivity", "capacity", "source"});
  const bool is_transient = static_cast<bool>(job.deck["time"]);
  return {.conductivity = coefficient(job, scope, material, material["conductivity"], {.includes_lower = is_transient}),
          .capacity = coefficient(job, scope, material, material["capacity"].otherwise("1"), {.includes_lower = true}),
          .source = scope.expression(material["source"].otherwise("0"))};
}

}  // namespace

void heat(Job& job) {
  const Space space = job.make_space();
  const Scope scope = job.scope.with_field("T", job.dimension());

  Operator balance = sum_over(materials_of(job), [&](const DeckValue& material) {
    return operators::heat(space, conductor(job, scope, material), job.in(material.key()));
  });
  Constraints fixed(space);
  for (const DeckValue& boundary : boundaries_of(job)) {
    at_most_one_of(boundary.only({"temperature", "flux"}), {"temperature", "flux"});
    fix(job, fixed, boundary, boundary["temperature"]);
    if (boundary["flux"]) balance += operators::load(space, {scope.expression(boundary["flux"])}, job.on(boundary));
  }

  const Vector temperature = initial_state(space, by_component(job.scope, job.deck["initial"], {"T"}));
  Model model{space, Reports(job, scope, space)};
  solve(job, model.with_state("T", temperature), balance, fixed);
}

}  // namespace kiln::apps
