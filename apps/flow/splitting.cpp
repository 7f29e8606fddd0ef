#include "splitting.hpp"

#include <algorithm>

#include "terms.hpp"

namespace kiln::apps {
namespace {

int order_of(const Job& job) { return static_cast<int>(job.deck["time"]["order"].otherwise("3").integer(1, 3)); }

std::optional<Vector> temperature_of(const FlowProblem& problem) {
  return problem.has_temperature() ? std::optional(problem.space.field("T").vector("temperature")) : std::nullopt;
}

// The history holds the force at the nodes, where the two sides of a jump are averaged.
void warn_if_force_jumps(const FlowProblem& problem) {
  const auto text = [](const DeckValue& material) { return material["force"] ? material["force"].yaml() : ""; };
  const auto other = std::ranges::find_if(
      problem.materials, [&](const DeckValue& material) { return text(material) != text(problem.materials.front()); });
  if (other == problem.materials.end()) return;
  problem.job.log().warning(
      "{}: where the force jumps between materials, time steps stir up a flow that is not real. Refine the mesh there, "
      "and see whether the result holds.",
      other->where());
}

}  // namespace

Splitting::Splitting(FlowProblem& problem)
    : problem_(problem),
      balance_(problem.job, problem.faces, problem.fixed.of("velocity")),
      u_(problem.space.field("velocity").vector("velocity")),
      p_(problem.space.field("pressure").vector("pressure")),
      t_(temperature_of(problem)),
      steps_(problem.job.runtime, order_of(problem.job)),
      momentum_(problem, "velocity", u_, steps_, explicit_momentum(problem, t_), implicit_momentum(problem, p_)),
      pressure_(problem, p_, momentum_.levels()) {
  warn_if_force_jumps(problem);
  if (t_) heat_.emplace(problem, "T", *t_, steps_, explicit_heat(problem, u_), implicit_heat(problem));
  std::vector<std::optional<std::string>> holding = problem.faces.symmetry;
  holding.push_back(problem.faces.with_velocity);
  std::erase(holding, std::nullopt);
  if (!holding.empty()) push_ = sum_over(holding, [&](const auto& faces) { return pressure_on(problem, *faces, p_); });
}

solvers::Result Splitting::advance(double time, double length) {
  const Runtime& runtime = problem_.job.runtime;
  momentum_.filter(time);
  if (heat_) heat_->filter(time);
  const solvers::Result result = steps_.advance(time, length, [&](const solvers::Multistep::Step& step) {
    momentum_.impose(step.time);
    balance_.check(u_, step.time);
    solvers::Result solves;
    {
      const auto region = runtime.time("pressure");
      solves += pressure_.solve(step);
    }
    const auto region = runtime.time("diffusion");
    solves += momentum_.solve(step);
    if (heat_) {
      heat_->impose(step.time);
      solves += heat_->solve(step);
    }
    return solves;
  });
  store();
  return result;
}

solvers::Result Splitting::begin(double first_length) {
  steps_.begin(0);
  // The pressure needs the rate of the given velocities. For that solve, u holds their change over an instant.
  solvers::Multistep::Unknown& levels = momentum_.levels();
  const double instant = 1e-4 * first_length;
  momentum_.impose(instant);
  axpby(-1, levels.last, 1, u_);
  const solvers::Result result = pressure_.solve_first({.time = 0, .shift = 1 / instant, .lead = 0});
  axpby(1 / instant, u_, 1, levels.history);
  copy(levels.last, u_);
  store();
  return result;
}

std::vector<const Transport*> Splitting::transported() const {
  if (heat_) return {&momentum_, &*heat_};
  return {&momentum_};
}

void Splitting::load() {
  problem_.space.extract(problem_.state, "velocity", u_);
  problem_.space.extract(problem_.state, "pressure", p_);
  if (t_) problem_.space.extract(problem_.state, "T", *t_);
}

void Splitting::store() {
  problem_.space.insert(u_, "velocity", problem_.state);
  problem_.space.insert(p_, "pressure", problem_.state);
  if (t_) problem_.space.insert(*t_, "T", problem_.state);
}

void Splitting::residual(Vector& all) const {
  Vector forces = momentum_.residual();
  if (push_) push_->apply_add(u_, forces);
  problem_.space.insert(forces, "velocity", all);
  if (heat_) problem_.space.insert(heat_->residual(), "T", all);
}

void Splitting::keep_in(Model& model) const {
  model.with_carried("steps", steps_.carried()).with_carried("pressure", pressure_.carried());
}

void Splitting::log_methods() const {
  const Log& log = problem_.job.log();
  log.progress("  solved    the pressure by {}", pressure_.method());
  log.progress("            the velocity by {}", momentum_.method());
  if (heat_) log.progress("            the temperature by {}", heat_->method());
}

}  // namespace kiln::apps
