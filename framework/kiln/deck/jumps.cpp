#include "kiln/deck/jumps.hpp"

#include <algorithm>

#include "kiln/deck/operations.hpp"

namespace kiln::internal {
namespace {

/// What a term changes smoothly with.
struct Uses {
  std::string parameter;
  bool has_place = false, has_solution = false;

  void add(const Uses& other) {
    if (parameter.empty()) parameter = other.parameter;
    has_place |= other.has_place;
    has_solution |= other.has_solution;
  }
};

Uses uses_of(const Variable& variable) {
  using enum Variable::Kind;
  if (variable.name.empty()) return {};
  if (variable.kind == parameter) return {.parameter = variable.name};
  return {.has_place = true, .has_solution = variable.kind >= value};
}

bool is_stepwise(std::string_view operation) {
  constexpr std::array steps{"<", "<=", ">", ">=", "==", "!=", "&&", "||", "sign", "floor", "ceil", "round"};
  return std::ranges::count(steps, operation) > 0;
}

}  // namespace

void check_jumps(const Expression& expression, const DeckValue& value, std::set<std::string>& doubts) {
  constexpr const char* advice = "Smooth it, as by tanh, or write a kink with min or max.";
  std::vector<Uses> uses;
  for (const Expression::Term& term : expression.terms()) {
    if (term.operation == nullptr) {
      uses.push_back(uses_of(term.variable));
      continue;
    }
    const std::string_view name = term.operation->name;
    Uses all;
    for (int i = 0; i < term.operation->arity; ++i) all.add(uses[term.arguments[i]]);
    const Uses decisive = name == "if" ? uses[term.arguments[0]] : is_stepwise(name) || name == "mod" ? all : Uses();
    if (decisive.has_solution) {
      doubts.insert(fmt::format("{}: if this jumps at its '{}', gradients that depend on it are wrong. {}",
                                value.where(), name, advice));
    } else if (decisive.has_place && !decisive.parameter.empty()) {
      value.fail("'{}' moves the jump at its '{}', which a gradient cannot see. {}", decisive.parameter, name, advice);
    }
    uses.push_back(is_stepwise(name) ? Uses{.has_place = all.has_place} : all);
  }
}

}  // namespace kiln::internal
