#include "kiln/driver/coefficient.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/deck/evaluator.hpp"
#include "kiln/operator/sampling/element_field.hpp"

namespace kiln {
namespace {

bool contains(const Interval& range, double value) {
  return (range.includes_lower ? value >= range.lower : value > range.lower) &&
         (range.includes_upper ? value <= range.upper : value < range.upper);
}

std::string describe(const Interval& range) {
  return fmt::format("{} {}{}", range.includes_lower ? "at least" : "above", range.lower,
                     std::isfinite(range.upper)
                         ? fmt::format(" and {} {}", range.includes_upper ? "at most" : "below", range.upper)
                         : "");
}

bool is_known_before_solving(const Expression& expression) {
  return !expression.uses_solution() && !expression.uses(Variable::Kind::element);
}

// [element of the region][expression]
std::vector<double> at_middles(const Mesh& mesh, const Group& region, const std::vector<Expression>& expressions) {
  std::vector<std::string> names{"x", "y", "z", "t"};
  std::vector<std::vector<double>> inputs;
  for (const Expression& expression : expressions) {
    for (const Variable& variable : expression.inputs()) {
      if (std::ranges::count(names, variable.name) > 0) continue;
      names.push_back(variable.name);
      inputs.push_back(variable.input->field()->means(region));
    }
  }
  const std::size_t dimension = mesh.dimension();
  std::vector<double> points, values(region.parts.size() * expressions.size());
  for (std::size_t p = 0; p < region.parts.size(); ++p) {
    const std::span<const double> nodes = mesh.nodes(region.parts[p].element);
    std::array<double, 4> xyzt{};
    for (std::size_t i = 0; i < nodes.size(); ++i) xyzt[i % dimension] += nodes[i] * dimension / nodes.size();
    points.insert(points.end(), xyzt.begin(), xyzt.end());
    for (const std::vector<double>& input : inputs) points.push_back(input[p]);
  }
  Evaluator(expressions, names)(points, values);
  return values;
}

void warn_of_elements(const Job& job, const DeckValue& value, const std::string& wanted, Size wrong_here) {
  const Size wrong = job.runtime.communicator().sum(wrong_here);
  if (wrong == 0) return;
  job.log().warning("{}: this should be {}, but is not in {} of the elements.", value.where(), wanted,
                    internal::format_count(wrong));
}

// By the principal minors of the symmetric part, scaled to a unit diagonal so that round-off has one size.
bool is_definite(std::span<const double> matrix, int size, bool may_vanish) {
  const auto is_positive = [&](double minor, double round_off) {
    return may_vanish ? minor >= -round_off : minor > round_off;
  };
  constexpr double round_off = 1e-14;
  std::array<double, 3> couplings{};
  for (int i = 0; i < size; ++i) {
    if (!is_positive(matrix[i * size + i], 0)) return false;
    for (int j = 0; j < i; ++j) {
      const double mean = (matrix[i * size + j] + matrix[j * size + i]) / 2;
      couplings[i + j - 1] = mean == 0 ? 0 : mean / std::sqrt(matrix[i * size + i]) / std::sqrt(matrix[j * size + j]);
      if (!is_positive(1 - std::pow(couplings[i + j - 1], 2), round_off)) return false;
    }
  }
  const auto [a, b, c] = couplings;
  return is_positive(1 + 2 * a * b * c - a * a - b * b - c * c, round_off);
}

bool is_symmetric(std::span<const double> matrix, int size) {
  constexpr double round_off = 1e-12;
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < i; ++j) {
      const double gap = std::abs(matrix[i * size + j] - matrix[j * size + i]);
      if (gap > round_off * (matrix[i * size + i] + matrix[j * size + j])) return false;
    }
  }
  return true;
}

void check_matrix(const Job& job, const DeckValue& material, const DeckValue& value,
                  const std::vector<Expression>& entries, bool may_vanish) {
  const std::string wanted = may_vanish ? "positive semi-definite" : "positive definite";
  const std::vector<double> samples = at_middles(job.mesh, job.mesh.region(material.key()), entries);
  Size indefinite = 0, asymmetric = 0;
  for (std::size_t at = 0; at < samples.size(); at += entries.size()) {
    const std::span matrix = std::span(samples).subspan(at, entries.size());
    indefinite += is_definite(matrix, job.dimension(), may_vanish) ? 0 : 1;
    asymmetric += is_symmetric(matrix, job.dimension()) ? 0 : 1;
  }
  const bool is_constant = std::ranges::all_of(entries, [](const Expression& e) { return e.constant().has_value(); });
  if (is_constant && job.runtime.communicator().any(indefinite > 0)) value.fail("this matrix must be {}.", wanted);
  warn_of_elements(job, value, wanted, indefinite);
  warn_of_elements(job, value, "symmetric", asymmetric);
}

}  // namespace

Expression coefficient(const Job& job, const Scope& scope, const DeckValue& material, const DeckValue& value,
                       const Interval& range) {
  const Expression expression = scope.unfollowed().expression(value);
  if (const std::optional<double> number = expression.constant()) {
    if (!contains(range, *number)) value.fail("this must be {}, but is {}.", describe(range), *number);
  } else if (is_known_before_solving(expression)) {
    const std::vector<double> values = at_middles(job.mesh, job.mesh.region(material.key()), {expression});
    warn_of_elements(job, value, describe(range),
                     std::ranges::count_if(values, [&](double sample) { return !contains(range, sample); }));
  }
  return scope.expression(value);
}

std::vector<Expression> matrix_coefficient(const Job& job, const Scope& scope, const DeckValue& material,
                                           const DeckValue& value, bool may_vanish) {
  const Interval range{.includes_lower = may_vanish};
  if (!value.is_list()) return {coefficient(job, scope, material, value, range)};
  const int size = job.dimension();
  const std::vector<DeckValue> rows = value.items();
  const bool is_diagonal = std::ranges::none_of(rows, &DeckValue::is_list);
  if (std::ssize(rows) != size) {
    value.fail("in {0}D this is one value, a list of {0} for the axes, or {0} rows of {0}, but the list has {1}.", size,
               rows.size());
  }
  std::vector<Expression> entries, plain;
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      if (is_diagonal && i != j) {
        entries.emplace_back(0);
        plain.emplace_back(0);
        continue;
      }
      const DeckValue entry = is_diagonal ? rows[i] : rows[i].items(size)[j];
      entries.push_back(i == j ? coefficient(job, scope, material, entry, range) : scope.expression(entry));
      plain.push_back(scope.unfollowed().expression(entry));
    }
  }
  if (!is_diagonal && std::ranges::all_of(plain, is_known_before_solving)) {
    check_matrix(job, material, value, plain, may_vanish);
  }
  return entries;
}

}  // namespace kiln
