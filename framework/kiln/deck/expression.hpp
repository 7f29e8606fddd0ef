#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/deck/value.hpp"

namespace kiln {

namespace internal {
class ElementField;
class LookupTable;
struct Operation;

/// What stands behind a variable whose values come from a file.
struct Input {
  std::function<std::shared_ptr<const ElementField>()> field;  ///< Collective.
  bool jumps;                                                  ///< Whether it may differ between the sides of a face.
};
}  // namespace internal

/// A name whose value differs from point to point, and the C++ that gives it in a QFunction.
struct Variable {
  /// Value, gradient and derived depend on the solution. A parameter is a constant that gradients are taken by.
  enum class Kind { position, time, normal, element, value, gradient, derived, parameter };

  std::string name, code;
  Kind kind = Kind::position;
  /// Internal: stands instead of the code.
  std::shared_ptr<const internal::Input> input = {};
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
    std::shared_ptr<const internal::LookupTable> table = {};  ///< Internal: what the operation looks up.

    bool is_number() const { return operation == nullptr && variable.name.empty(); }
  };

  Expression(double number = 0) : terms_{{.number = number}} {}
  explicit Expression(std::vector<Term> terms) : terms_(std::move(terms)) {}

  /// The value, if it has no variables.
  std::optional<double> constant() const;
  bool uses(Variable::Kind kind) const;
  bool uses_solution() const { return degree() > 0; }
  /// Whether its form shows it to be affine in the solution.
  bool is_linear() const { return degree() <= 1; }

  /// The same with numbers in place of the parameters that its scope follows.
  Expression without_parameters() const;

  /// The last is the result.
  const std::vector<Term>& terms() const { return terms_; }
  /// Internal: the variables that are inputs, each once.
  std::vector<Variable> inputs() const;

 private:
  int degree() const;

  std::vector<Term> terms_;
};

/// The names that expressions may use.
class Scope {
 public:
  std::map<std::string, double> constants = {{"pi", 3.141592653589793}};
  std::vector<Variable> variables;
  /// Internal.
  std::map<std::string, std::shared_ptr<const internal::LookupTable>> tables;
  /// Internal: those of the constants that depend on followed parameters, in terms of these.
  std::map<std::string, Expression> followed;
  /// Internal: warnings of expressions whose gradients may be wrong. All copies add to the one set.
  std::shared_ptr<std::set<std::string>> doubts = std::make_shared<std::set<std::string>>();

  /// x, y, z and t. A coordinate beyond the dimension is 0.
  static Scope of_points(int dimension);
  /// A copy with more variables. They hide inputs of the same names.
  Scope with(const std::vector<Variable>& more) const;
  /// A copy with the solution under this name, and its derivatives as name_x and so on. With `component`, it is that
  /// entry of a solution with several.
  Scope with_field(const std::string& name, int dimension, std::optional<int> component = {}) const;
  /// A copy with normal_x, normal_y and normal_z, for expressions on faces. What already has such a name keeps it.
  Scope on_faces() const;
  /// A copy with element_size, unless something already has that name.
  Scope in_elements(int dimension) const;
  /// A copy with a deck's parameters as constants. Each may use those before it. Those `to_follow` stay
  /// variables in expressions, so that operators can be differentiated by them, and `number` refuses them.
  Scope with_parameters(const DeckValue& parameters, const std::vector<std::string>& to_follow = {}) const;
  /// A copy that follows no parameter, for values that have no effect on the results.
  Scope unfollowed() const;

  /// An error gives the column, and for an unknown name the nearest one.
  Expression parse(std::string_view text) const;
  Expression expression(const DeckValue& value) const;
  /// An expression without variables, such as 2 * pi.
  double number(const DeckValue& value) const;
  double positive(const DeckValue& value) const;
  std::vector<double> numbers(const DeckValue& list, int count) const;

 private:
  // Each parameter's error, in case a variable that is added later has its name.
  std::map<std::string, std::string> clashes_;
};

}  // namespace kiln
