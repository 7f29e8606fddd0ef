#include "kiln/deck/expression.hpp"

#include <algorithm>

#include "kiln/deck/jumps.hpp"
#include "kiln/deck/operations.hpp"
#include "kiln/deck/parser.hpp"

namespace kiln {
namespace {

constexpr int nonlinear = 2;

int degree_of(std::string_view operation, const std::array<int, 3>& degrees) {
  const auto [a, b, c] = degrees;
  if (operation == "+" || operation == "-" || operation == "-x") return std::max(a, b);
  if (operation == "*") return std::min(a + b, nonlinear);
  if (operation == "/" && b == 0) return a;
  if (operation == "if" && a == 0) return std::max(b, c);
  return a + b + c == 0 ? 0 : nonlinear;
}

// One that is defined by others follows them, and also varies by itself.
Expression as_parameter(const std::string& name, const Expression& definition) {
  const Variable variable{name, "", Variable::Kind::parameter};
  if (const std::optional<double> value = definition.constant())
    return Expression(std::vector<Expression::Term>{{*value, variable}});
  std::vector<Expression::Term> terms = definition.terms();
  const int last = static_cast<int>(terms.size()) - 1;
  terms.push_back({0, variable});
  terms.push_back({.operation = internal::find_operation("+"), .arguments = {last, last + 1}});
  return Expression(std::move(terms));
}

}  // namespace

std::optional<double> Expression::constant() const {
  return terms_.back().is_number() ? std::optional(terms_.back().number) : std::nullopt;
}

bool Expression::uses(Variable::Kind kind) const {
  return std::ranges::any_of(
      terms_, [&](const Term& term) { return !term.variable.name.empty() && term.variable.kind == kind; });
}

Expression Expression::without_parameters() const {
  std::vector<Term> terms = terms_;
  for (Term& term : terms) {
    if (term.variable.kind == Variable::Kind::parameter) term.variable = {};
  }
  return Expression(std::move(terms));
}

std::vector<Variable> Expression::inputs() const {
  std::vector<Variable> found;
  for (const Term& term : terms_) {
    const Variable& variable = term.variable;
    if (variable.input && std::ranges::count(found, variable.input, &Variable::input) == 0) found.push_back(variable);
  }
  return found;
}

int Expression::degree() const {
  std::vector<int> degrees;
  for (const Term& term : terms_) {
    if (term.operation == nullptr) {
      const Variable::Kind kind = term.variable.kind;
      const bool is_unknown = kind == Variable::Kind::value || kind == Variable::Kind::gradient;
      degrees.push_back(kind == Variable::Kind::derived ? nonlinear : static_cast<int>(is_unknown));
      continue;
    }
    std::array<int, 3> of_arguments{};
    for (int k = 0; k < term.operation->arity; ++k) of_arguments[k] = degrees[term.arguments[k]];
    degrees.push_back(degree_of(term.operation->name, of_arguments));
  }
  return degrees.back();
}

Scope Scope::of_points(int dimension) {
  Scope scope;
  for (int d = 0; d < 3; ++d) {
    if (d < dimension) scope.variables.push_back({{"xyz"[d]}, fmt::format("at.x[{}]", d)});
    if (d >= dimension) scope.constants[{"xyz"[d]}] = 0;
  }
  return scope.with({{"t", "at.t", Variable::Kind::time}});
}

Scope Scope::with(const std::vector<Variable>& more) const {
  Scope wider = *this;
  for (const Variable& variable : more) {
    if (clashes_.contains(variable.name)) throw InputError(clashes_.at(variable.name));
    std::erase_if(wider.variables, [&](const Variable& other) { return other.input && other.name == variable.name; });
    wider.variables.push_back(variable);
  }
  return wider;
}

Scope Scope::with_field(const std::string& name, int dimension, std::optional<int> component) const {
  const std::string entry = component ? fmt::format("[{}]", *component) : "";
  std::vector<Variable> field{{name, "at.u" + entry, Variable::Kind::value}};
  for (int d = 0; d < dimension; ++d) {
    field.push_back({name + "_" + "xyz"[d], fmt::format("at.grad_u{}[{}]", entry, d), Variable::Kind::gradient});
  }
  return with(field);
}

Scope Scope::on_faces() const {
  const auto is_variable = [&](const std::string& name) {
    return std::ranges::count(variables, name, &Variable::name) > 0;
  };
  Scope wider = *this;
  for (int d = 0; d < 3; ++d) {
    const std::string axis{"xyz"[d]}, name = "normal_" + axis;
    if (constants.contains(name) || is_variable(name)) continue;
    if (is_variable(axis)) wider.variables.push_back({name, fmt::format("at.normal[{}]", d), Variable::Kind::normal});
    if (!is_variable(axis)) wider.constants[name] = 0;
  }
  return wider;
}

Scope Scope::in_elements(int dimension) const {
  const std::string name = "element_size";
  if (constants.contains(name) || std::ranges::count(variables, name, &Variable::name) > 0) return *this;
  constexpr std::array roots{"", "kiln::sqrt", "kiln::cbrt"};
  return with({{name, fmt::format("{}(at.element_volume)", roots.at(dimension - 1)), Variable::Kind::element}});
}

Scope Scope::with_parameters(const DeckValue& parameters, const std::vector<std::string>& to_follow) const {
  Scope wider = *this;
  for (const DeckValue& parameter : parameters.entries()) {
    const std::string& name = parameter.key();
    internal::require_name(parameter, "a parameter's");
    const std::string clash = fmt::format(
        "{}: '{}' already has a meaning in expressions. Give the parameter another name.", parameter.where(), name);
    if (constants.contains(name) || std::ranges::count(variables, name, &Variable::name) > 0) throw InputError(clash);
    const double value = wider.unfollowed().number(parameter);
    Expression definition = wider.expression(parameter);
    if (std::ranges::count(to_follow, name) > 0) definition = as_parameter(name, definition);
    if (!definition.constant()) wider.followed.emplace(name, std::move(definition));
    wider.constants.emplace(name, value);
    wider.clashes_.emplace(name, clash);
  }
  return wider;
}

Scope Scope::unfollowed() const {
  Scope plain = *this;
  plain.followed.clear();
  return plain;
}

Expression Scope::parse(std::string_view text) const {
  const bool has_normal = std::ranges::count(variables, Variable::Kind::normal, &Variable::kind) > 0;
  if (!has_normal && text.find("normal_") != std::string_view::npos &&
      internal::parse_expression(text, on_faces()).uses(Variable::Kind::normal)) {
    throw InputError(
        "there is no face here, so there is no normal. Only loads on a boundary and reports over one have it.");
  }
  return internal::parse_expression(text, *this);
}

Expression Scope::expression(const DeckValue& value) const {
  const std::string text = value.text();
  Expression parsed = value.blame([&] { return parse(text); });
  if (!followed.empty()) internal::check_jumps(parsed, value, *doubts);
  return parsed;
}

double Scope::number(const DeckValue& value) const {
  const Expression parsed = expression(value);
  for (const Expression::Term& term : parsed.terms()) {
    if (term.variable.kind == Variable::Kind::parameter) value.fail("{}", internal::cannot_follow(term.variable.name));
  }
  const std::optional<double> constant = parsed.constant();
  if (!constant) value.fail("expected a constant, but '{}' varies.", value.text());
  return *constant;
}

double Scope::positive(const DeckValue& value) const {
  const double result = number(value);
  if (result <= 0) value.fail("expected a number above 0, but found {}.", result);
  return result;
}

std::vector<double> Scope::numbers(const DeckValue& list, int count) const {
  std::vector<double> results;
  for (const DeckValue& item : list.items(count)) results.push_back(number(item));
  return results;
}

}  // namespace kiln
