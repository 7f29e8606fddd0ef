#include "kiln/driver/coefficient.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/deck/evaluator.hpp"

namespace kiln {
namespace {

bool contains(const Interval& range, double value) {
  return (range.includes_lower ? value >= range.lower : value > range.lower) && value < range.upper;
}

std::string describe(const Interval& range) {
  return fmt::format("{} {}{}", range.includes_lower ? "at least" : "above", range.lower,
                     std::isfinite(range.upper) ? fmt::format(" and below {}", range.upper) : "");
}

// [element of the region]
std::vector<double> at_middles(const Mesh& mesh, const Group& region, const Expression& expression) {
  const std::size_t dimension = mesh.dimension();
  std::vector<double> points, values(region.parts.size());
  for (const ElementPart& part : region.parts) {
    const std::span<const double> nodes = mesh.nodes(part.element);
    std::array<double, 4> xyzt{};
    for (std::size_t i = 0; i < nodes.size(); ++i) xyzt[i % dimension] += nodes[i] * dimension / nodes.size();
    points.insert(points.end(), xyzt.begin(), xyzt.end());
  }
  Evaluator({expression}, {"x", "y", "z", "t"})(points, values);
  return values;
}

}  // namespace

Expression coefficient(const Job& job, const Scope& scope, const DeckValue& material, const DeckValue& value,
                       const Interval& range) {
  Expression expression = scope.expression(value);
  if (const std::optional<double> number = expression.constant()) {
    if (!contains(range, *number)) value.fail("this must be {}, but is {}.", describe(range), *number);
  } else if (!expression.uses_solution() && !expression.uses(Variable::Kind::element)) {
    const std::vector<double> values = at_middles(job.mesh, job.mesh.region(material.key()), expression);
    const Size wrong = job.runtime.communicator().sum<Size>(
        std::ranges::count_if(values, [&](double sample) { return !contains(range, sample); }));
    if (wrong > 0) {
      job.log().warning("{}: this should be {}, but is not in {} of the elements.", value.where(), describe(range),
                        internal::format_count(wrong));
    }
  }
  return expression;
}

}  // namespace kiln
