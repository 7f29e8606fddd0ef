// u'' = div(speed² grad u) + source, by spectral elements: their mass matrix is diagonal, so a step solves nothing.
#include "kiln/operators/wave.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "kiln/driver.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/solvers/explicit_stepper.hpp"

namespace kiln::apps {
namespace {

bool uses_time(const Expression& expression) { return expression.uses(Variable::Kind::time); }

operators::Medium medium(const Job& job, const Scope& scope, const DeckValue& material) {
  material.only({"speed", "source"});
  return {coefficient(job, scope, material, material["speed"]), scope.expression(material["source"].otherwise("0"))};
}

// A wave that leaves at right angles has speed² du/dn = -speed u', which is damping on the boundary.
void add_absorption(const Job& job, const Space& space, const DeckValue& boundary, std::optional<Vector>& damping) {
  for (const DeckValue& material : job.deck["materials"].entries()) {
    const std::optional<Over> faces = overlap(job, material, job.on(boundary), boundary);
    if (!faces) continue;
    const Expression speed = job.scope.with_field("u", job.dimension()).expression(material["speed"]);
    if (speed.uses_solution() || uses_time(speed)) {
      material["speed"].fail("at the absorbing boundary '{}' the speed may depend only on position.", boundary.key());
    }
    if (!damping) damping = space.vector("damping");
    axpby(1, operators::lumped_mass(space, speed, *faces), 1, *damping);
  }
}

void require_absorbed_once(const Job& job, const DeckValue& boundary, std::set<std::pair<Index, int>>& absorbing) {
  bool is_repeated = false;
  for (const auto [element, entity] : job.mesh.boundary(job.on(boundary).boundary).parts) {
    is_repeated |= !absorbing.emplace(element, entity).second;
  }
  if (job.runtime.communicator().any(is_repeated)) {
    boundary.fail("some of these faces already absorb, and absorbing twice would reflect.");
  }
}

/// The longest stable step at the initial state: if the stiffness varies in time, the least at several times.
double first_limit(const Job& job, solvers::ExplicitStepper& stepper, const Vector& u, bool varies_in_time) {
  constexpr int samples = 8;
  const double end = job.scope.positive(job.deck["time"]["end"]);
  double limit = stepper.stable_step(u);
  for (int i = 1; varies_in_time && i <= samples; ++i)
    limit = std::min(limit, stepper.stable_step(u, end * i / samples));
  return limit;
}

Steps stable_steps(const Job& job, double limit) {
  const DeckValue time = job.deck["time"];
  if (time["tolerance"]) time["tolerance"].fail("a wave's steps are explicit, and stability sets their length.");
  time.only({"end", "step"});
  const double end = job.scope.positive(time["end"]);
  if (!time["step"]) return {time, end, end / std::max(1.0, std::ceil(end / (0.9 * limit)))};
  const double step = job.scope.positive(time["step"]);
  if (step > limit) {
    time["step"].fail(
        "a step of {} is unstable: the limit on this mesh is {:.4g}. Without 'step' a stable one is taken.", step,
        limit);
  }
  return {time, end, step};
}

}  // namespace

void wave(Job& job) {
  job.prefer_lobatto();
  if (job.deck["solver"]) {
    job.solver_options(true);  // Mistakes in it are still refused.
    job.log().notice("{}: explicit steps solve nothing, so this is not used.", job.deck["solver"].where());
  }
  const Space space = job.make_space();
  const Scope scope = job.scope.with_field("u", job.dimension());

  std::vector<Expression> in_stiffness;
  Operator force = sum_over(materials_of(job), [&](const DeckValue& material) {
    const auto [speed, source] = medium(job, scope, material);
    in_stiffness.push_back(speed);
    if (source.uses_solution()) in_stiffness.push_back(source);
    return operators::wave(space, {speed, source}, job.in(material.key()));
  });
  Constraints fixed(space);
  std::optional<Vector> damping;
  std::set<std::pair<Index, int>> absorbing;
  for (const DeckValue& boundary : boundaries_of(job)) {
    at_most_one_of(boundary.only({"u", "flux", "absorbing", "side"}), {"u", "flux"});
    fix(job, fixed, boundary, boundary["u"]);
    const Expression flux = scope.on_faces().expression(boundary["flux"].otherwise("0"));
    const bool absorbs = boundary["absorbing"].otherwise("false").flag();
    check_side(job, boundary, {flux}, absorbs);
    if (boundary["flux"]) {
      if (flux.uses_solution()) in_stiffness.push_back(flux);
      force += operators::load(space, {flux}, job.on(boundary));
    }
    if (!absorbs) continue;
    at_most_one_of(boundary, {"u", "absorbing"});
    require_absorbed_once(job, boundary, absorbing);
    add_absorption(job, space, boundary, damping);
  }

  const DeckValue initial = job.deck["initial"].only({"u", "v"});
  Vector u = initial_state(space, {job.scope.expression(initial["u"].otherwise("0"))});
  Vector v = initial_state(space, {job.scope.expression(initial["v"].otherwise("0"))});
  fixed.impose(u);

  const Scope with_velocity = scope.with({{"v", "at.known", Variable::Kind::derived}});
  Model model{space, Reports(job, with_velocity, space, Field::value(space, v))};
  solvers::ExplicitStepper stepper(force, fixed, operators::lumped_mass(space, 1, job.in("all")), std::move(damping));
  const bool varies_in_time = std::ranges::any_of(in_stiffness, uses_time);
  const bool stiffness_varies = varies_in_time || std::ranges::any_of(in_stiffness, &Expression::uses_solution);
  const Steps steps = stable_steps(job, first_limit(job, stepper, u, varies_in_time));
  if (stiffness_varies) stepper.watch_stability();
  model.reports.take_reactions_from(
      fixed, [&](Vector& residual) { stepper.reactions(u, v, job.summary.time, steps.length, residual); });
  march(job, model.with_state("u", u).with_state("v", v), steps, [&](double from, double to) {
    stepper.advance(u, v, from, to);
    return solvers::Result{};
  });
}

}  // namespace kiln::apps
