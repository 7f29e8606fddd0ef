// The height h of an aquifer's water table, by Boussinesq's equation: specific_yield h' = div(conductivity h grad h)
#include <kiln/driver.hpp>

constexpr const char* physics = R"(
  struct Boussinesq {
    double conductivity = 1, specific_yield = 1;
    KILN_FIELDS(conductivity, specific_yield)
    auto operator()(const auto& at) const {
      return Integrand{specific_yield * at.u_t, conductivity * at.u * at.grad_u};
    }
  };)";

void aquifer(kiln::Job& job) {
  using namespace kiln;
  const Space space = job.make_space();
  const Operator balance = sum_over(materials_of(job), [&](const DeckValue& soil) {
    soil.only({"conductivity", "specific_yield"});
    QFunction form = QFunction::from_source(job.runtime, physics, "Boussinesq");
    for (const char* key : {"conductivity", "specific_yield"}) form.set(key, job.scope.positive(soil[key]));
    return Operator(space, form, job.in(soil.key()));
  });

  Constraints fixed(space);
  for (const DeckValue& boundary : boundaries_of(job)) fix(job, fixed, boundary, boundary.only({"head"})["head"]);

  const Vector head = initial_state(space, {job.scope.expression(job.deck["initial"])});
  Model model{space, Reports(job, job.scope.with_field("h", job.dimension()), space)};
  solve(job, model.with_state("h", head), balance, fixed);
}

int main(int argc, char** argv) { return kiln::main(argc, argv, {{"aquifer", aquifer}}); }
