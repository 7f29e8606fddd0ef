#include "kiln/deck/operations.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <type_traits>

namespace kiln::internal {
namespace {

template <class Function>
constexpr int arity_of = std::is_invocable_v<Function, double>           ? 1
                         : std::is_invocable_v<Function, double, double> ? 2
                                                                         : 3;

template <class Function>
void apply_to_block(int count, const Operation::Arguments& arguments, double* results) {
  const auto [a, b, c] = arguments;
  for (int i = 0; i < count; ++i) {
    if constexpr (arity_of<Function> == 1) {
      // Neighbouring nodes of a mesh often share a coordinate, and these functions are dear.
      results[i] = i > 0 && a[i] == a[i - 1] && a[i] != 0 ? results[i - 1] : Function{}(a[i]);
    } else if constexpr (arity_of<Function> == 2) {
      results[i] = Function{}(a[i], b[i]);
    } else {
      results[i] = Function{}(a[i], b[i], c[i]);
    }
  }
}

template <class Function>
constexpr Operation define(std::string_view name, Function /*on_host*/, std::string_view code = {}) {
  return {name, arity_of<Function>, code, apply_to_block<Function>};
}

#define KILN_ARITHMETIC(sign) define(#sign, [](double a, double b) { return a sign b; }, "{0} " #sign " {1}")
#define KILN_COMPARISON(sign) \
  define(#sign, [](double a, double b) { return a sign b; }, "select({0} " #sign " {1}, 1.0, 0.0)")
#define KILN_STANDARD(name) define(#name, [](double a) { return std::name(a); })

// clang-format off
constexpr std::array operations{
    KILN_ARITHMETIC(+), KILN_ARITHMETIC(-), KILN_ARITHMETIC(*), KILN_ARITHMETIC(/),
    KILN_COMPARISON(<), KILN_COMPARISON(<=), KILN_COMPARISON(>), KILN_COMPARISON(>=),
    KILN_COMPARISON(==), KILN_COMPARISON(!=),
    define("-x", [](double a) { return -a; }, "-{0}"),
    define("&&", [](double a, double b) { return a != 0 && b != 0; }, "select({0} != 0 && {1} != 0, 1.0, 0.0)"),
    define("||", [](double a, double b) { return a != 0 || b != 0; }, "select({0} != 0 || {1} != 0, 1.0, 0.0)"),
    define("if", [](double c, double a, double b) { return c != 0 ? a : b; }, "select({0} != 0, {1}, {2})"),
    KILN_STANDARD(abs), KILN_STANDARD(sqrt), KILN_STANDARD(cbrt), KILN_STANDARD(exp), KILN_STANDARD(log),
    KILN_STANDARD(log2), KILN_STANDARD(log10), KILN_STANDARD(sin), KILN_STANDARD(cos), KILN_STANDARD(tan),
    KILN_STANDARD(asin), KILN_STANDARD(acos), KILN_STANDARD(atan), KILN_STANDARD(sinh), KILN_STANDARD(cosh),
    KILN_STANDARD(tanh), KILN_STANDARD(asinh), KILN_STANDARD(acosh), KILN_STANDARD(atanh), KILN_STANDARD(erf),
    KILN_STANDARD(erfc), KILN_STANDARD(floor), KILN_STANDARD(ceil), KILN_STANDARD(round),
    define("ln", [](double a) { return std::log(a); }, "log({0})"),
    define("sign", [](double a) { return (a > 0) - (a < 0); }),
    define("pow", [](double a, double b) { return std::pow(a, b); }),
    define("min", [](double a, double b) { return std::min(a, b); }),
    define("max", [](double a, double b) { return std::max(a, b); }),
    define("atan2", [](double a, double b) { return std::atan2(a, b); }),
    define("hypot", [](double a, double b) { return std::hypot(a, b); }),
    define("mod", [](double a, double b) { return a - b * std::floor(a / b); }, "{0} - {1} * floor({0} / {1})"),
};
// clang-format on

}  // namespace

const Operation* find_operation(std::string_view name) {
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Operation& operation : operations) {
    if (std::isalpha(operation.name[0]) != 0) names.emplace_back(operation.name);
  }
  return names;
}

}  // namespace kiln::internal
