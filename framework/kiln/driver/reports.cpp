#include "kiln/driver/reports.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/formulas.hpp"

namespace kiln {
namespace {

const std::vector<std::string> kinds{"probe", "integral", "l2_norm", "min", "max"};

std::string kind_of(const DeckValue& entry) {
  std::vector<std::string> keys = kinds;
  keys.insert(keys.end(), {"at", "over", "expect", "within"});
  entry.only(keys);
  const auto is_given = [&](const std::string& kind) { return static_cast<bool>(entry[kind]); };
  if (std::ranges::count_if(kinds, is_given) != 1) entry.fail("expected exactly one of {}.", internal::join(kinds));
  if (entry["at"] && !entry["probe"]) entry["at"].fail("only a probe has a position.");
  return *std::ranges::find_if(kinds, is_given);
}

// A name or number that is both a region and a boundary means the region.
Over domain_of(const Job& job, const DeckValue& entry) {
  const DeckValue over = entry["over"].otherwise("all");
  const std::string name = over.text();
  const auto is_region = [&](const Group& group) {
    const bool has_name = internal::plain_spelling(group.name) == internal::plain_spelling(name);
    return group.dimension == job.dimension() && (has_name || std::to_string(group.number) == name);
  };
  if (name == "all" || std::ranges::any_of(job.mesh.groups(), is_region)) return job.in(name);
  if (name == "all faces" && !entry["probe"]) return {"all", "all", job.quadrature};
  if (over.blame([&] { return job.mesh.group(name).dimension; }) != job.dimension() - 1 || entry["probe"]) {
    over.fail("'{}' is not a region{}.", name, entry["probe"] ? ", which a probe needs" : " or a group of faces");
  }
  return {"all", name, job.quadrature};
}

}  // namespace

Reports::Reports(const Job& job, const Scope& scope,
                 const std::function<Quantity(const Expression&, const Over&, const DeckValue&)>& make) {
  for (const DeckValue& entry : job.deck["report"].entries()) {
    const std::string kind = kind_of(entry);
    if (entry.key() == "time") entry.fail("'time' is the first column of the history. Give the report another name.");
    const Report report(entry, scope);
    const Expression expression = scope.expression(entry[kind]);
    const std::vector<double> point =
        kind == "probe" ? scope.numbers(entry["at"], job.dimension()) : std::vector<double>{};
    const Quantity quantity = make(expression, domain_of(job, entry), entry);
    const auto measure = [=](const Vector& u, double time) {
      if (kind == "probe") return entry["at"].blame([&] { return quantity.at(point, u, time); });
      if (kind == "integral") return quantity.integral(u, time);
      if (kind == "l2_norm") return quantity.l2_norm(u, time);
      return kind == "min" ? quantity.min(u, time) : quantity.max(u, time);
    };
    measurements_.push_back({report, measure});
  }
}

Reports::Reports(const Job& job, const Scope& scope, const Space& space, const std::optional<Field>& known)
    : Reports(job, scope, [&](const Expression& expression, const Over& over, const DeckValue&) {
        return Quantity(space, internal::value_qfunction(job.runtime, {expression}), over, known);
      }) {}

std::vector<Report> Reports::evaluate(const Vector& u, double time) const {
  std::vector<Report> reports;
  for (const auto& [report, measure] : measurements_) {
    reports.push_back(report);
    reports.back().value = measure(u, time);
  }
  return reports;
}

}  // namespace kiln
