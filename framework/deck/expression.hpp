#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/deck/value.hpp"

namespace kiln {

namespace internal {
struct Operation;
}

/// A name whose value differs from point to point, and the C++ that gives it in a QFunction: {"T", "at.u"}.
struct Variable {
  std::string name, code;
};

/// A formula, with the parts that have no variables already worked out.
class Expression {
 public:
  static constexpr int max_length = 10'000, max_depth = 64;

  /// A number, a variable, or an operation on earlier terms.
  struct Term {
    double number = 0;
    Variable variable;
    const internal::Operation* operation = nullptr;
    std::array<int, 3> arguments = {};

    bool is_number() const { return operation == nullptr && variable.name.empty(); }
  };

  Expression(double number = 0) : terms_{{.number = number}} {}
  explicit Expression(std::vector<Term> terms) : terms_(std::move(terms)) {}

  /// The value, if it has no variables.
  std::optional<double> constant() const;
  /// Whether it has any of these variables.
  bool uses(const std::vector<std::string>& names) const;
  /// Whether its form shows it to be linear in these variables, apart from a term without them.
  bool is_affine_in(const std::vector<std::string>& names) const;

  /// The last is the result.
  const std::vector<Term>& terms() const { return terms_; }

 private:
  int degree_in(const std::vector<std::string>& names) const;

  std::vector<Term> terms_;
};

/// The names that expressions may use.
struct Scope {
  std::map<std::string, double> constants = {{"pi", 3.141592653589793}};
  std::vector<Variable> variables;

  /// A copy with more variables.
  Scope with(const std::vector<Variable>& more) const;
  /// Adds a deck's parameters as constants. Each may use those before it. `reserved` are names that they cannot take.
  void define(const DeckValue& parameters, const std::vector<std::string>& reserved);

  /// An error gives the column, and for an unknown name the nearest one.
  Expression parse(std::string_view text) const;
  Expression expression(const DeckValue& value) const;
  /// An expression without variables, such as 2 * pi.
  double number(const DeckValue& value) const;
  double positive(const DeckValue& value) const;
  std::vector<double> numbers(const DeckValue& list, int count) const;
};

}  // namespace kiln
