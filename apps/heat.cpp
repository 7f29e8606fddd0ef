// capacity T' = div(conductivity grad T) + source
#include "kiln/operators/heat.hpp"

#include "apps/apps.hpp"
#include "apps/run/regions.hpp"
#include "apps/run/solve.hpp"
#include "kiln/operators/load.hpp"

namespace kiln::apps {
namespace {

operators::Conductor conductor(const DeckValue& material, const Scope& scope) {
  material.only({"conductivity", "capacity", "source"});
  const auto not_negative = [&](const DeckValue& value) {
    Expression expression = scope.expression(value);
    if (expression.constant().value_or(0) < 0) value.fail("this cannot be negative.");
    return expression;
  };
  return {.conductivity = not_negative(material["conductivity"]),
          .capacity = not_negative(material["capacity"].otherwise("1")),
          .source = scope.expression(material["source"].otherwise("0"))};
}

}  // namespace

void heat(Job& job) {
  const Space space = job.make_space();
  const Scope scope = job.scope.with_field("T", job.dimension());

  Operator balance = sum_over(materials_of(job), [&](const DeckValue& material) {
    return operators::heat(space, conductor(material, scope), job.in(material.key()));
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
