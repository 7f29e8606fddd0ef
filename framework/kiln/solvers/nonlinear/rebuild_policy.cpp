#include "kiln/solvers/nonlinear/rebuild_policy.hpp"

#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {
namespace {

std::shared_ptr<Vector> copy_of(const Vector& original) {
  auto kept = std::make_shared<Vector>(like(original, "preconditioner's state"));
  copy(original, *kept);
  return kept;
}

}  // namespace

RebuildPolicy::RebuildPolicy(const Operator& f)
    : f_(f), mode_(f.space().runtime().options().reproducible ? Mode::rebuilds_each_solve : Mode::ordinary) {}

RebuildPolicy::Action RebuildPolicy::action_for(LinearSolver& linear, bool starts_solve) const {
  if (!linear.is_built()) return Action::rebuild;
  if (mode_ == Mode::ordinary) return linear.is_stale() ? Action::update : Action::none;
  // No snapshot tells of a fallback.
  if (starts_solve && linear.has_fallen_back()) return Action::rebuild;
  if (!linear.is_stale()) return Action::none;
  if (starts_solve && last_rebuild_.numbers.empty()) return Action::rebuild;
  // A preconditioner that renewed itself in an update would leave the snapshot behind.
  return linear.is_due_for_rebuild() ? Action::rebuild : Action::update;
}

void RebuildPolicy::set_up(LinearSolver& linear, const Vector& u, bool starts_solve) {
  const auto region = u.runtime().time("preconditioner");
  const Action action = action_for(linear, starts_solve);
  if (action == Action::none) return;
  if (action == Action::update) return linear.update();
  linear.rebuild();
  if (mode_ == Mode::keeps_snapshots) take_snapshot(u);
}

// The names are those of checkpoint files.
void RebuildPolicy::take_snapshot(const Vector& u) {
  const Operator::State& state = f_.state();
  last_rebuild_ = {{{"time", state.clock.time}, {"shift", state.clock.shift}}};
  // A linear operator's Jacobian depends on neither.
  if (!f_.is_linear()) last_rebuild_.vectors = {{"u", copy_of(u)}, {"history", copy_of(*state.history)}};
}

std::optional<Vector> RebuildPolicy::resume(const SolverSnapshot& earlier) {
  // A snapshot would also need the state at points as it then was.
  if (mode_ == Mode::ordinary || f_.has_point_state()) return {};
  mode_ = Mode::keeps_snapshots;
  const std::map numbers(earlier.numbers.begin(), earlier.numbers.end());
  const auto& vectors = earlier.vectors;
  if (!numbers.contains("time") || !numbers.contains("shift")) return {};
  // The deck may have become nonlinear since.
  if (!f_.is_linear() && !(vectors.contains("u") && vectors.contains("history"))) return {};
  Vector u = f_.is_linear() ? f_.space().vector() : vectors.at("u")->share();
  f_.set_time(numbers.at("time"));
  f_.set_rate(numbers.at("shift"), f_.is_linear() ? u : *vectors.at("history"));
  return u;
}

SolverSnapshot RebuildPolicy::snapshot(const LinearSolver& linear) const {
  return linear.has_fallen_back() ? SolverSnapshot{} : last_rebuild_;
}

}  // namespace kiln::internal
