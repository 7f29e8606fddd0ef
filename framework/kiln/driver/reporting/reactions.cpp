#include "kiln/driver/reporting/reactions.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/driver/reporting/reaction_weights.hpp"
#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {

std::size_t Reactions::add(const DeckValue& entry, const Scope& scope, const Group& over) {
  std::vector<std::string> names;
  for (const Variable& variable : scope.variables) {
    if (variable.kind == Variable::Kind::value) names.push_back(variable.name);
  }
  const std::string name = entry["reaction"].text();
  if (std::ranges::count(names, name) == 0) {
    entry["reaction"].fail("'{}' is not a field that can be fixed. {}", name, suggest(name, names));
  }
  const std::string& code = std::ranges::find(scope.variables, name, &Variable::name)->code;
  const std::size_t bracket = code.find('[');
  const std::string field = code.substr(0, bracket).substr(code.find('.') + 1);
  reactions_.push_back({entry, field, bracket == std::string::npos ? 0 : std::stoi(code.substr(bracket + 1)), &over});
  return reactions_.size() - 1;
}

void Reactions::connect(const Constraints& constraints, std::function<void(Vector&)> set_residual) {
  const Space& space = constraints.space();
  for (auto& [entry, field, component, over, weights] : reactions_) {
    if (space.has_fields()) {
      space.insert(reaction_weights(constraints.of(field), component, *over), field, weights.emplace(space.vector()));
    } else {
      weights = reaction_weights(constraints, component, *over);
    }
    if (norm(*weights) == 0) {
      entry.fail("'{}' is not fixed on '{}', so there is no reaction. For a flux or a load, report its integral.",
                 entry["reaction"].text(), name_of(*over));
    }
  }
  if (!reactions_.empty()) residual_ = constraints.space().vector("reactions");
  set_residual_ = std::move(set_residual);
}

std::vector<double> Reactions::values() {
  if (reactions_.empty() || job_.summary.steps == resumed_step_) return resumed_values_;
  if (!residual_) reactions_.front().entry.fail("this app gives Kiln no residual, so it has no reactions.");
  set_residual_(*residual_);
  std::vector<double> sums;
  sums.reserve(reactions_.size());
  for (const Reaction& reaction : reactions_) sums.push_back(dot(*reaction.weights, *residual_));
  return sums;
}

// They say what is measured, since the deck of a restart may give a report's name another meaning.
std::vector<std::string> Reactions::names() const {
  std::vector<std::string> all;
  all.reserve(reactions_.size());
  for (const Reaction& reaction : reactions_) {
    const Group& over = *reaction.over;
    all.push_back(fmt::format("component {} on {}D group {}", reaction.component, over.dimension, name_of(over)));
    if (reaction.field != "u") all.back() += ", of " + reaction.field;
  }
  return all;
}

Table Reactions::table() { return {names(), values()}; }

void Reactions::resume(const Table& earlier) {
  std::vector<double> kept = earlier.with_columns(names()).values;
  if (kept.empty() || std::ranges::any_of(kept, [](double value) { return std::isnan(value); })) return;
  resumed_values_ = std::move(kept);
  resumed_step_ = job_.summary.steps;
}

std::function<void(Vector&)> committed_residual_or(const Operator& f, std::function<void(Vector&)> otherwise) {
  return [f, otherwise = std::move(otherwise)](Vector& residual) {
    const Vector* committed = f.state().point_states.committed_residual();
    committed != nullptr ? copy(*committed, residual) : otherwise(residual);
  };
}

}  // namespace kiln::internal
