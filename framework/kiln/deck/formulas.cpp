#include "kiln/deck/formulas.hpp"

#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/deck/operations.hpp"
#include "kiln/kernel/description.hpp"

namespace kiln {
namespace {

// Such a power becomes products, so its exponent is part of the expression's shape.
bool is_small_exponent(const std::vector<Expression::Term>& terms, std::size_t at) {
  const bool is_exponent = at + 1 < terms.size() && terms[at + 1].operation == internal::find_operation("pow");
  return is_exponent && std::abs(terms[at].number) <= 16 && terms[at].number == std::round(terms[at].number);
}

std::string code_of(const Expression::Term& term, const std::vector<std::string>& values) {
  const internal::Operation& operation = *term.operation;
  std::vector<std::string> arguments(operation.arity);
  for (int k = 0; k < operation.arity; ++k) arguments[k] = values[term.arguments[k]];
  if (operation.code.empty()) return fmt::format("kiln::{}({})", operation.name, internal::join(arguments));
  arguments.resize(3);
  return fmt::format(fmt::runtime(operation.code), arguments[0], arguments[1], arguments[2]);
}

}  // namespace

Formulas& Formulas::factor(const std::string& name, const Expression& expression) {
  is_linear_ = is_linear_ && !expression.uses_solution();
  varies_in_time_ = varies_in_time_ || expression.uses(Variable::Kind::time);
  add(name, {expression});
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
  return fmt::format("struct Formulas {{\n  double numbers[{}] = {{}};\n  KILN_FIELDS(numbers)\n{}}};\n",
                     numbers().size(), members_);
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
      values.push_back(name_value(term.operation == nullptr ? term.variable.code : code_of(term, values)));
    } else if (is_small_exponent(terms, values.size())) {
      values.push_back(std::to_string(static_cast<int>(term.number)));
    } else {
      values.push_back(fmt::format("numbers[{}]", numbers_.size()));
      numbers_.push_back(term.number);
    }
  }
  return values.back();
}

std::string Formulas::name_value(const std::string& code) {
  std::string name = fmt::format("v{}", values_++);
  members_ += fmt::format("    const auto {} = {};\n", name, code);
  return name;
}

}  // namespace kiln
