#include "kiln/deck/parser.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <initializer_list>

#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/operations.hpp"
#include "kiln/deck/spelling.hpp"
#include "kiln/deck/tables.hpp"

namespace kiln::internal {
namespace {

bool starts_letter(unsigned char byte) { return byte >> 6 != 2; }

// The bytes of the name at the front of the text; 0 if there is none. Letters beyond ASCII count.
std::size_t name_length(std::string_view text) {
  const auto is_letter = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80; };
  if (text.find_first_of("0123456789") == 0) return 0;
  return std::ranges::find_if_not(text, is_letter) - text.begin();
}

// All of a short text, and of a long one what stands round the place.
std::string excerpt(std::string_view text, std::size_t place) {
  constexpr std::size_t longest_whole = 100, reach = 30;
  if (text.size() <= longest_whole) return std::string(text);
  std::size_t begin = place - std::min(place, reach), end = std::min(text.size(), place + reach);
  while (begin > 0 && !starts_letter(text[begin])) --begin;
  while (end < text.size() && !starts_letter(text[end])) ++end;
  return fmt::format("{}{}{}", begin > 0 ? "..." : "", text.substr(begin, end - begin), end < text.size() ? "..." : "");
}

// Recursive descent, from the loosest operator to the tightest. Each rule adds its terms and returns the last.
class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : text_(text), rest_(text), scope_(scope) {}

  Expression whole() {
    disjunction();
    if (next_is(",")) fail(rest_, "unexpected ','. Write numbers with a decimal point and no commas.");
    if (next_is("=")) fail(rest_, "unexpected '='. To compare, write '=='.");
    if (next_is(")")) fail(rest_, "this ')' closes nothing.");
    if (!rest_.empty()) fail(rest_, fmt::format("expected an operator such as '*' before '{}'.", excerpt(rest_, 0)));
    return Expression(std::move(terms_));
  }

 private:
  using Signs = std::initializer_list<std::string_view>;

  int disjunction() { return chain({"||"}, &Parser::conjunction); }
  int conjunction() { return chain({"&&"}, &Parser::comparison); }
  int sum() { return chain({"+", "-"}, &Parser::product); }
  int product() { return chain({"*", "/"}, &Parser::signed_power); }

  int chain(Signs signs, int (Parser::*operand)()) {
    int left = (this->*operand)();
    for (std::string_view sign; !(sign = take(signs)).empty();) left = add(sign, {left, (this->*operand)()});
    return left;
  }

  int comparison() {
    const Signs signs{"<=", ">=", "==", "!=", "<", ">"};
    const int left = sum();
    const std::string_view sign = take(signs);
    if (sign.empty()) return left;
    const int result = add(sign, {left, sum()});
    if (const std::string_view at = rest_; !take(signs).empty()) {
      fail(at, "comparisons do not chain. Write 'a < b && b < c'.");
    }
    return result;
  }

  // -x^2 is -(x^2), and 2^3^2 is 2^(3^2).
  int signed_power() {
    if (++depth_ > Expression::max_depth) {
      fail(rest_, fmt::format("an expression may be nested at most {} deep.", Expression::max_depth));
    }
    const std::string_view sign = take({"+", "-"});
    int result = sign.empty() ? atom() : signed_power();
    if (sign == "-") result = add("-x", {result});
    if (sign.empty() && !take({"^", "**"}).empty()) result = add("pow", {result, signed_power()});
    --depth_;
    return result;
  }

  int atom() {
    if (!take({"("}).empty()) {
      const int inside = disjunction();
      close();
      return inside;
    }
    const std::string_view at = rest_;
    if (const std::optional<double> number = take_number(rest_)) {
      if (!std::isfinite(*number)) fail(at, "this number is beyond the range of double precision.");
      return push({.number = *number});
    }
    const std::string name(rest_.substr(0, name_length(rest_)));
    if (name.empty()) fail(at, "expected a finite number, a name or '('.");
    rest_.remove_prefix(name.size());
    return take({"("}).empty() ? named(name, at) : call(name, at);
  }

  int named(const std::string& name, std::string_view at) {
    if (scope_.followed.contains(name)) return insert(scope_.followed.at(name), at);
    if (scope_.constants.contains(name)) return push({.number = scope_.constants.at(name)});
    std::vector<std::string> names;
    for (const Variable& variable : scope_.variables) {
      if (variable.name == name) return push({.variable = variable});
      names.push_back(variable.name);
    }
    if (find_operation(name) != nullptr || scope_.tables.contains(name)) {
      fail(at, fmt::format("'{0}' is a function: write {0}(...).", name));
    }
    for (const auto& constant : scope_.constants) names.push_back(constant.first);
    fail(at, fmt::format("unknown name '{}'. {}", name, suggest(name, names)));
  }

  int insert(const Expression& definition, std::string_view at) {
    const int first = static_cast<int>(terms_.size());
    if (first > Expression::max_length) fail(at, "with its parameters written out, this expression is too long.");
    for (Expression::Term term : definition.terms()) {
      for (int k = 0; term.operation != nullptr && k < term.operation->arity; ++k) term.arguments[k] += first;
      push(term);
    }
    return static_cast<int>(terms_.size()) - 1;
  }

  int call(const std::string& name, std::string_view at) {
    const bool is_table = scope_.tables.contains(name);
    const Operation* function = is_table ? &table_lookup : find_operation(name);
    if (function == nullptr) {
      std::vector<std::string> names = function_names();
      for (const auto& table : scope_.tables) names.push_back(table.first);
      fail(at, fmt::format("unknown function '{}'. {}", name, suggest(name, names)));
    }
    std::vector<int> arguments{disjunction()};
    while (!take({","}).empty()) {
      // min and max take any number of arguments, two at a time.
      if (arguments.size() == 2 && (name == "min" || name == "max")) arguments = {add(name, arguments)};
      arguments.push_back(disjunction());
    }
    close();
    if (std::ssize(arguments) != function->arity) {
      fail(at, fmt::format("'{}' takes {} argument{}, not {}.", name, function->arity, function->arity == 1 ? "" : "s",
                           arguments.size()));
    }
    return is_table ? look_up(scope_.tables.at(name), arguments[0]) : add(name, arguments);
  }

  int look_up(const std::shared_ptr<const LookupTable>& table, int argument) {
    if (!terms_[argument].is_number())
      return push({.operation = &table_lookup, .arguments = {argument}, .table = table});
    terms_[argument].number = (*table)(terms_[argument].number);
    return argument;
  }

  void close() {
    if (take({")"}).empty()) fail(rest_, "expected an operator or ')'.");
  }

  int add(std::string_view name, const std::vector<int>& arguments) {
    Expression::Term term{.operation = find_operation(name)};
    std::ranges::copy(arguments, term.arguments.begin());
    if (!std::ranges::all_of(arguments, [&](int k) { return terms_[k].is_number(); })) return push(term);

    // Constant folding. Arguments that are all numbers are the last terms, so their result can replace them.
    Operation::Arguments numbers{};
    std::ranges::transform(arguments, numbers.begin(), [&](int k) { return &terms_[k].number; });
    double result = 0;
    term.operation->apply(1, numbers, &result);
    terms_.resize(arguments.front());
    return push({.number = result});
  }

  int push(const Expression::Term& term) {
    terms_.push_back(term);
    return static_cast<int>(terms_.size()) - 1;
  }

  bool next_is(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_.starts_with(sign);
  }

  // The first of the signs that comes next, or an empty one.
  std::string_view take(Signs signs) {
    for (const std::string_view sign : signs) {
      if (!next_is(sign)) continue;
      rest_.remove_prefix(sign.size());
      return sign;
    }
    return {};
  }

  [[noreturn]] void fail(std::string_view at, const std::string& cause) const {
    const std::size_t place = text_.size() - at.size();
    const auto column = std::ranges::count_if(text_.substr(0, place), starts_letter) + 1;
    throw InputError("in '{}' at column {}: {}", excerpt(text_, place), column, cause);
  }

  std::string_view text_, rest_;
  const Scope& scope_;
  std::vector<Expression::Term> terms_;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const Scope& scope) {
  const std::string plain = plain_spelling(text);
  if (plain.size() > Expression::max_length) {
    throw InputError("an expression may have at most {} characters.", format_count(Expression::max_length));
  }
  Expression expression = Parser(plain, scope).whole();
  if (const double value = expression.constant().value_or(0); !std::isfinite(value)) {
    throw InputError("'{}' is not a finite number.", excerpt(text, 0));
  }
  return expression;
}

std::string cannot_follow(const std::string& parameter) {
  return fmt::format(
      "this depends on '{}', and a gradient cannot follow a parameter into it. Give it a parameter of its own, or "
      "leave that one out of `gradient.by`.",
      parameter);
}

void require_name(const DeckValue& entry, std::string_view whose) {
  if (entry.key().empty() || name_length(plain_spelling(entry.key())) != entry.key().size()) {
    entry.fail("{} name has only letters, digits and _, and does not start with a digit.", whose);
  }
}

}  // namespace kiln::internal
