#include "apps/run/settings.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"

namespace kiln::apps {
namespace {

constexpr int most = 1'000'000'000;

// The enumerator whose name the value is. The names are in the enumeration's order, and the first is the default.
template <class Enumeration>
Enumeration enumerator(const DeckValue& value, const std::vector<std::string>& names) {
  return static_cast<Enumeration>(std::ranges::find(names, value.otherwise(names[0]).choice(names)) - names.begin());
}

}  // namespace

Quadrature quadrature_from(const DeckValue& value, int degree, const std::string& default_rule) {
  value.only({"rule", "points"});
  const bool is_gauss = value["rule"].otherwise(default_rule).choice({"gauss", "lobatto"}) == "gauss";
  const DeckValue points = value["points"].otherwise(std::to_string(degree + (is_gauss ? 2 : 1)));
  const auto count = static_cast<int>(points.integer(is_gauss ? 1 : 2, Quadrature::max_points));
  return is_gauss ? Quadrature::gauss(count) : Quadrature::lobatto(count);
}

solvers::Options solver_options_from(const DeckValue& value) {
  value.only({"preconditioner", "smoother", "tolerance", "max_iterations", "max_newton_iterations"});
  solvers::Options options;
  options.preconditioner =
      enumerator<solvers::Preconditioner>(value["preconditioner"], {"auto", "none", "jacobi", "multigrid"});
  options.smoother = enumerator<solvers::Smoother>(value["smoother"], {"auto", "jacobi", "schwarz"});
  if (const DeckValue tolerance = value["tolerance"]) {
    options.tolerance = tolerance.number();
    if (options.tolerance <= 0 || options.tolerance >= 1) tolerance.fail("expected a number between 0 and 1.");
  }
  if (const DeckValue limit = value["max_iterations"]) options.max_iterations = limit.integer(1, most);
  if (const DeckValue limit = value["max_newton_iterations"]) options.max_newton_iterations = limit.integer(1, most);
  return options;
}

Steps::Steps(const DeckValue& time, double its_end, double its_length) : end(its_end), length(its_length) {
  // Rounding must not leave a sliver of a last step.
  const double needed = std::ceil(end / length * (1 - 1e-12));
  if (!(needed <= most)) time.fail("that is {:.3g} steps, and the most is {}.", needed, internal::format_count(most));
  count = std::max<Size>(1, static_cast<Size>(needed));
}

OutputSettings::OutputSettings(const DeckValue& value)
    : writes_fields(value.only({"every", "fields", "report_every"})["fields"].otherwise("true").flag()),
      every(value["every"].otherwise("0").integer(0, most)),
      report_every(value["report_every"].otherwise("1").integer(1, most)) {}

}  // namespace kiln::apps
