#include "kiln/driver/run/settings.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/basis/elements/cell_rules.hpp"
#include "kiln/core/text.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

constexpr int most = 1'000'000'000;

// The enumerator whose name the value is. The names are in the enumeration's order, and the first is the default.
template <class Enumeration>
Enumeration enumerator(const DeckValue& value, const std::vector<std::string>& names) {
  return static_cast<Enumeration>(std::ranges::find(names, value.otherwise(names[0]).choice(names)) - names.begin());
}

}  // namespace

Quadrature quadrature_from(const DeckValue& value, const Mesh& mesh, int degree, const std::string& default_rule) {
  value.only({"rule", "points", "degree"});
  const CellTypes& cells = mesh.data().cells;
  for (const char* key : {"rule", "points"}) {
    if (!value[key]) continue;
    if (!cells.are_products()) value[key].fail("a rule on {} is chosen by `quadrature.degree` alone.", cells.plural());
    if (value["degree"]) value[key].fail("give either this or `quadrature.degree`, not both.");
  }
  if (const DeckValue exact = value["degree"]) {
    const int highest = cells.are_products() ? 2 * Quadrature::max_points - 1 : max_simplex_rule_degree;
    return Quadrature::exact_to(static_cast<int>(exact.integer(1, highest)));
  }
  if (!cells.are_products()) return usual_quadrature(cells, degree, mesh.geometry_degree());
  const bool is_gauss = value["rule"].otherwise(default_rule).choice({"gauss", "lobatto"}) == "gauss";
  const DeckValue points = value["points"].otherwise(std::to_string(degree + (is_gauss ? 2 : 1)));
  const auto count = static_cast<int>(points.integer(is_gauss ? 1 : 2, Quadrature::max_points));
  return is_gauss ? Quadrature::gauss(count) : Quadrature::lobatto(count);
}

solvers::Options solver_options_from(const DeckValue& value, const std::vector<std::string>& other_keys) {
  std::vector<std::string> keys{"preconditioner", "smoother", "tolerance", "max_iterations", "max_newton_iterations"};
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  value.only(keys);
  solvers::Options options;
  options.preconditioner =
      enumerator<solvers::Preconditioner>(value["preconditioner"], {"auto", "none", "jacobi", "multigrid", "direct"});
  options.smoother = enumerator<solvers::Smoother>(value["smoother"], {"auto", "jacobi", "schwarz"});
  if (const DeckValue tolerance = value["tolerance"]) {
    options.tolerance = tolerance.number();
    if (options.tolerance <= 0 || options.tolerance >= 1) tolerance.fail("expected a number between 0 and 1.");
  }
  if (const DeckValue limit = value["max_iterations"]) options.max_iterations = limit.integer(1, most);
  if (const DeckValue limit = value["max_newton_iterations"]) options.max_newton_iterations = limit.integer(1, most);
  return options;
}

DeckValue entry_named(const DeckValue& block, const DeckValue& name) {
  std::vector<std::string> keys;
  for (const DeckValue& entry : block.entries()) {
    if (entry.key() == name.text()) return entry;
    keys.push_back(entry.key());
  }
  name.fail("there is no '{}' in `{}`. {}", name.text(), block.key(), suggest(name.text(), keys));
}

std::vector<std::string> gradient_parameters(const DeckValue& deck) {
  const DeckValue block = deck["gradient"].only({"by", "of"});
  if (!block) return {};
  if (deck["time"] || deck["modes"]) block.fail("only a steady solve has gradients, not time steps or modes.");
  std::vector<std::string> names;
  if (!deck["parameters"]) block.fail("gradients are by the deck's `parameters`, and it has none.");
  for (const DeckValue& name : block["by"].items()) {
    if (std::ranges::count(names, name.text()) > 0) name.fail("'{}' is given twice.", name.text());
    names.push_back(entry_named(deck["parameters"], name).key());
  }
  if (names.empty()) block["by"].fail("expected at least one parameter.");
  return names;
}

StoredResult::StoredResult(const DeckValue& value) : file(value.only({"file", "rtol", "atol"})["file"].path()) {
  const auto given = [&](const char* key) { return value[key] ? std::optional(value[key].number()) : std::nullopt; };
  const std::optional<double> relative = given("rtol"), absolute = given("atol");
  tolerance = value.blame([&] { return tolerance_from(relative, absolute); });
}

Tolerance tolerance_from(std::optional<double> relative, std::optional<double> absolute) {
  if (!relative && !absolute) return {};
  for (const double value : {relative.value_or(0), absolute.value_or(0)}) {
    if (!std::isfinite(value) || value < 0) throw InputError("rtol and atol must be finite, and not negative.");
  }
  return {relative.value_or(0), absolute.value_or(0)};
}

OutputSettings::OutputSettings(const DeckValue& deck)
    : writes_fields(
          deck["output"].only({"every", "fields", "pieces", "report_every"})["fields"].otherwise("true").flag()),
      every(deck["output"]["every"].otherwise("0").integer(0, most)),
      pieces(deck["output"]["pieces"].otherwise("1").integer(1, 100'000)),
      report_every(deck["output"]["report_every"].otherwise("1").integer(1, most)),
      checkpoint_every(deck["checkpoint"].only({"every"})["every"].otherwise("0").integer(0, most)) {
  if (deck["compare"]) reference.emplace(deck["compare"]);
}

}  // namespace kiln::internal
