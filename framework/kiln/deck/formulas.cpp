#include "kiln/deck/formulas.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/deck/operations.hpp"
#include "kiln/deck/tables.hpp"
#include "kiln/kernel/description.hpp"

namespace kiln {
namespace {

// Such a power becomes products, so its exponent is part of the expression's shape.
bool is_small_exponent(const std::vector<Expression::Term>& terms, std::size_t at) {
  const bool is_exponent = at + 1 < terms.size() && terms[at + 1].operation == internal::find_operation("pow");
  return is_exponent && std::abs(terms[at].number) <= 16 && terms[at].number == std::round(terms[at].number);
}

// Adds the item if it is new.
template <class T>
std::size_t place_of(const T& item, std::vector<T>& items) {
  const std::size_t place = std::ranges::find(items, item) - items.begin();
  if (place == items.size()) items.push_back(item);
  return place;
}

}  // namespace

Formulas& Formulas::factor(const std::string& name, const Expression& expression) {
  return factors(name, {expression});
}

Formulas& Formulas::factors(const std::string& name, const std::vector<Expression>& components) {
  for (const Expression& component : components) {
    is_linear_ = is_linear_ && !component.uses_solution();
    varies_in_time_ = varies_in_time_ || component.uses(Variable::Kind::time);
  }
  add(name, components);
  return *this;
}

Formulas& Formulas::term(const std::string& name, const std::vector<Expression>& components) {
  for (const Expression& component : components) {
    is_linear_ = is_linear_ && component.is_linear();
    const bool is_in_jacobian = component.uses_solution() || !is_linear_;
    varies_in_time_ = varies_in_time_ || (is_in_jacobian && component.uses(Variable::Kind::time));
  }
  add(name, components);
  return *this;
}

Formulas& Formulas::promise(const std::string& name, bool value) {
  members_ += fmt::format("  static constexpr bool {} = {};\n", name, value);
  return *this;
}

std::string Formulas::source() const {
  std::string attached = tables_.empty() && inputs_.empty() ? "" : "  kiln::kernel::Attached kiln_attached;\n";
  if (!parameters_.empty()) attached += "  kiln::kernel::Parameters kiln_parameters;\n";
  return fmt::format("struct Formulas {{\n  double numbers[{}] = {{}};\n  KILN_FIELDS(numbers)\n{}{}}};\n",
                     numbers().size(), attached, members_);
}

// See kernel::Attached.
std::vector<double> Formulas::table_numbers() const {
  std::vector<double> all(2 * tables_.size());
  for (std::size_t t = 0; t < tables_.size(); ++t) {
    all[2 * t] = static_cast<double>(all.size());
    all[2 * t + 1] = static_cast<double>(tables_[t]->rows());
    std::ranges::copy(tables_[t]->numbers(), std::back_inserter(all));
  }
  return all;
}

// C++ has no empty arrays.
std::vector<double> Formulas::numbers() const { return numbers_.empty() ? std::vector{0.0} : numbers_; }

void Formulas::add(const std::string& name, const std::vector<Expression>& components) {
  members_ += fmt::format("  KILN_INLINE auto {}([[maybe_unused]] const auto& at) const {{\n", name);
  std::vector<std::string> results;
  results.reserve(components.size());
  for (const Expression& component : components) results.push_back(write(component));
  if (constexpr Size most = kernel::max_context_bytes / sizeof(double); std::ssize(numbers_) > most) {
    throw internal::TooManyNumbers("with '{}' these expressions hold {} numbers, and together they may hold {}.", name,
                                   internal::format_count(std::ssize(numbers_)), internal::format_count(most));
  }
  const std::string result = results.size() == 1 ? results[0] : "kiln::Vec{" + internal::join(results) + "}";
  members_ += fmt::format("    return {};\n  }}\n", result);
}

// One statement per operation, because compilers limit the depth of brackets. Returns the code of the result.
std::string Formulas::write(const Expression& expression) {
  const std::vector<Expression::Term>& terms = expression.terms();
  std::vector<std::string> values;
  for (const Expression::Term& term : terms) {
    if (!term.is_number()) {
      values.push_back(name_value(code_of(term, values)));
    } else if (is_small_exponent(terms, values.size())) {
      values.push_back(std::to_string(static_cast<int>(term.number)));
    } else {
      values.push_back(fmt::format("numbers[{}]", numbers_.size()));
      numbers_.push_back(term.number);
    }
  }
  return values.back();
}

std::string Formulas::code_of(const Expression::Term& term, const std::vector<std::string>& values) {
  if (term.variable.kind == Variable::Kind::parameter) {
    numbers_.push_back(term.number);
    return fmt::format("kiln_parameters({}, numbers[{}], at.x)", place_of(term.variable.name, parameters_),
                       numbers_.size() - 1);
  }
  if (term.variable.input) return fmt::format("kiln_attached.input({}, at.x)", place_of(term.variable.input, inputs_));
  if (term.operation == nullptr) return term.variable.code;
  if (term.table) {
    return fmt::format("kiln_attached.table({}, {})", place_of(term.table, tables_), values[term.arguments[0]]);
  }
  const internal::Operation& operation = *term.operation;
  std::vector<std::string> arguments(operation.arity);
  for (int k = 0; k < operation.arity; ++k) arguments[k] = values[term.arguments[k]];
  if (operation.code.empty()) return fmt::format("kiln::{}({})", operation.name, internal::join(arguments));
  arguments.resize(3);
  return fmt::format(fmt::runtime(operation.code), arguments[0], arguments[1], arguments[2]);
}

std::string Formulas::name_value(const std::string& code) {
  std::string name = fmt::format("v{}", values_++);
  members_ += fmt::format("    const auto {} = {};\n", name, code);
  return name;
}

}  // namespace kiln
