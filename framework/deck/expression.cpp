#include "kiln/deck/expression.hpp"

#include <algorithm>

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

}  // namespace

std::optional<double> Expression::constant() const {
  return terms_.back().is_number() ? std::optional(terms_.back().number) : std::nullopt;
}

bool Expression::uses(const std::vector<std::string>& names) const { return degree_in(names) > 0; }

bool Expression::is_affine_in(const std::vector<std::string>& names) const { return degree_in(names) < nonlinear; }

int Expression::degree_in(const std::vector<std::string>& names) const {
  std::vector<int> degrees;
  for (const Term& term : terms_) {
    if (term.operation == nullptr) {
      degrees.push_back(std::ranges::count(names, term.variable.name) > 0 ? 1 : 0);
      continue;
    }
    std::array<int, 3> of_arguments{};
    for (int k = 0; k < term.operation->arity; ++k) of_arguments[k] = degrees[term.arguments[k]];
    degrees.push_back(degree_of(term.operation->name, of_arguments));
  }
  return degrees.back();
}

Scope Scope::with(const std::vector<Variable>& more) const {
  Scope wider = *this;
  wider.variables.insert(wider.variables.end(), more.begin(), more.end());
  return wider;
}

void Scope::define(const DeckValue& parameters, const std::vector<std::string>& reserved) {
  for (const DeckValue& parameter : parameters.entries()) {
    const std::string& name = parameter.key();
    if (name.empty() || internal::name_length(name) != name.size()) {
      parameter.fail("a parameter's name has only letters, digits and _, and does not start with a digit.");
    }
    if (constants.contains(name) || std::ranges::count(reserved, name) > 0) {
      parameter.fail("'{}' already has a meaning in expressions. Give the parameter another name.", name);
    }
    const double value = number(parameter);
    constants[name] = value;
  }
}

Expression Scope::parse(std::string_view text) const { return internal::parse_expression(text, *this); }

Expression Scope::expression(const DeckValue& value) const {
  const std::string text = value.text();
  return value.blame([&] { return parse(text); });
}

double Scope::number(const DeckValue& value) const {
  const std::optional<double> constant = expression(value).constant();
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
