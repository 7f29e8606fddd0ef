#include "kiln/driver/reporting/gradients.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/driver/run/settings.hpp"
#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {
namespace {

bool has_known_fields(const Operator& f) {
  return std::ranges::any_of(f.state().terms, [](const Term& term) {
    return std::ranges::any_of(term.inputs, [](const Field& input) { return input.vector || input.points; });
  });
}

}  // namespace

Gradients::Gradients(Job& job, const Model& model, const Operator& f) : job_(job) {
  if (job.gradient_parameters().empty()) return;
  const DeckValue block = job.deck["gradient"];
  if (f.has_point_state()) block.fail("a material with a history has no gradient here.");
  for (const DeckValue& wanted : block["of"] ? block["of"].items() : job.deck["report"].entries()) {
    const DeckValue report = block["of"] ? entry_named(job.deck["report"], wanted) : wanted;
    if (const std::optional<Objective> objective = model.reports.objective(report.key())) {
      objectives_.emplace_back(report, *objective);
    } else if (block["of"]) {
      wanted.fail("only a probe, an integral, an l2_norm or a reaction has a gradient.");
    } else {
      job.log().notice("{}: this kind of report has no gradient.", report.where());
    }
  }
  if (objectives_.empty()) block.fail("this needs a report that is a probe, an integral, an l2_norm or a reaction.");
  for (const std::string& doubt : *job.scope.doubts) job.log().warning("{}", doubt);
  if (has_known_fields(f)) {
    job.log().warning("{}: this app has fields that it works out itself. The gradient holds them fixed.",
                      block.where());
  }
}

void Gradients::find(solvers::Solver& solver, const Vector& u) const {
  for (const auto& [report, objective] : objectives_) {
    const auto region = job_.runtime.time("solve");
    Summary::Gradient found{report.key()};
    try {
      solvers::Gradient gradient = solver.gradient(objective, u);
      job_.summary.solves.linear_iterations += gradient.result().linear_iterations;
      for (const std::string& name : job_.gradient_parameters()) {
        const double slope = found.by.emplace_back(name, gradient.by(Parameter(name))).second;
        if (!std::isfinite(slope)) throw SolveError("Its derivative by '{}' is not finite.", name);
      }
    } catch (const SolveError& error) {
      throw SolveError("{}: there is no gradient. {}", report.where(), error.what());
    }
    job_.summary.gradients.push_back(std::move(found));
  }
}

}  // namespace kiln::internal
