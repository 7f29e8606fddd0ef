#include "kiln/driver/reports.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/formulas.hpp"
#include "kiln/driver/reporting/line.hpp"
#include "kiln/driver/reporting/reactions.hpp"
#include "kiln/driver/reporting/sides.hpp"

namespace kiln {
namespace {

const std::vector<std::string> kinds{"probe", "integral", "l2_norm", "min", "max", "reaction", "line", "frequency"};

std::string kind_of(const DeckValue& entry) {
  std::vector<std::string> keys = kinds;
  keys.insert(keys.end(), {"at", "over", "side", "expect", "within", "from", "to", "points"});
  entry.only(keys);
  const auto is_given = [&](const std::string& kind) { return static_cast<bool>(entry[kind]); };
  if (std::ranges::count_if(kinds, is_given) != 1) entry.fail("expected exactly one of {}.", internal::join(kinds));
  if (entry["at"] && !entry["probe"]) entry["at"].fail("only a probe has a position.");
  for (const char* key : {"from", "to", "points"}) {
    if (entry[key] && !entry["line"]) entry[key].fail("only a line has this.");
  }
  for (const char* key : {"expect", "within"}) {
    if (entry[key] && entry["line"]) entry[key].fail("a line has many values. To check one, add a probe.");
  }
  if (entry["side"] && entry["reaction"]) entry["side"].fail("a reaction acts on both sides together.");
  return *std::ranges::find_if(kinds, is_given);
}

// A name or number that is both a region and a boundary means the region.
bool is_called(const Group& group, const std::string& name) {
  return internal::plain_spelling(group.name) == internal::plain_spelling(name) || std::to_string(group.number) == name;
}

// A region and a boundary may have one name or number.
const Group& group_of(const Job& job, const DeckValue& over, bool prefers_region) {
  const std::string name = over.text();
  const std::vector<Group>& groups = job.mesh.groups();
  const auto find = [&](bool is_region) {
    return std::ranges::find_if(groups, [&](const Group& group) {
      return (group.dimension == job.dimension()) == is_region && is_called(group, name);
    });
  };
  const auto region = find(true), boundary = find(false);
  if (region != groups.end() && boundary != groups.end() && name != "all") {
    const Group& passed = prefers_region ? *boundary : *region;
    const std::string other = name == name_of(passed) ? std::to_string(passed.number) : name_of(passed);
    job.log().notice("{}: '{}' is a region and a boundary, and here means the {}.{}", over.where(), name,
                     prefers_region ? "region" : "boundary",
                     other == name ? "" : fmt::format(" The other is also '{}'.", other));
  }
  if (name == "all" || (prefers_region && region != groups.end())) return job.mesh.region(name);
  return *over.blame([&] { return name == "all faces" ? &job.mesh.boundary("all") : &job.mesh.group(name); });
}

Over domain_of(const Job& job, const DeckValue& entry, const std::string& kind) {
  const DeckValue over = entry["over"].otherwise("all");
  const std::string name = over.text();
  const Group& group = group_of(job, over, true);
  const int dimension = group.dimension;
  if (dimension == job.dimension()) {
    if (entry["side"]) entry["side"].fail("only a group of faces has sides, and 'over' names a region.");
    return job.in(name);
  }
  if (kind == "probe" || kind == "line") over.fail("'{}' is not a region, which a {} needs.", name, kind);
  if (dimension != job.dimension() - 1) over.fail("'{}' is not a region or a group of faces.", name);
  internal::note_if_node_set(job.log(), job.mesh, group, over);
  return {"all", internal::seen_from(job.mesh, name == "all faces" ? "all" : name, entry["side"]), job.quadrature};
}

// From 0.
Size mode_of(const Job& job, const DeckValue& entry) {
  const DeckValue mode = entry.only({"frequency", "expect", "within"})["frequency"];
  if (!job.deck["modes"]) mode.fail("this needs 'modes', the number of natural modes to find.");
  constexpr Size any = 1'000'000;
  const Size number = mode.integer(1, any), count = job.deck["modes"].integer(1, any);
  if (number > count) mode.fail("'modes' asks for only {}.", count);
  return number - 1;
}

}  // namespace

Reports::Reports(const Job& job, const Scope& scope,
                 const std::function<Quantity(const Expression&, const Over&, const DeckValue&)>& make)
    : reactions_(std::make_shared<internal::Reactions>(job)) {
  for (const DeckValue& entry : job.deck["report"].entries()) {
    const std::string kind = kind_of(entry);
    if (entry.key() == "time") entry.fail("'time' is the first column of the history. Give the report another name.");
    const Report report(entry, scope);
    if (kind == "frequency") {
      measurements_.push_back({report, [all = frequencies_, mode = mode_of(job, entry)](const auto&...) {
                                 return mode < std::ssize(*all) ? (*all)[mode] : std::nan("");
                               }});
      continue;
    }
    if (kind == "reaction") {
      const std::size_t place = reactions_->add(entry, scope, group_of(job, entry["over"].otherwise("all"), false));
      measurements_.push_back(
          {report, [place](const Vector&, double, const std::vector<double>& reactions) { return reactions[place]; },
           [all = reactions_, place] { return Objective::reaction(all->weights(place)); }});
      continue;
    }
    const Over over = domain_of(job, entry, kind);
    const Expression expression = (over.boundary.empty() ? scope : scope.on_faces()).expression(entry[kind]);
    if (!over.boundary.empty() && internal::depends_on_side(expression)) {
      internal::warn_if_no_side(job.log(), job.mesh, over.boundary, entry);
    }
    const std::vector<double> point =
        kind == "probe" ? scope.numbers(entry["at"], job.dimension()) : std::vector<double>{};
    const Quantity quantity = make(expression, over, entry);
    if (kind == "line") {
      lines_.push_back(std::make_shared<internal::Line>(job, entry, quantity));
      continue;
    }
    if (kind != "probe" && job.runtime.jit().should_look_ahead()) {
      quantity.start_compiling(kind == "integral" || kind == "l2_norm");
    }
    const auto measure = [=](const Vector& u, double time, const std::vector<double>& /*reactions*/) {
      if (kind == "probe") return entry["at"].blame([&] { return quantity.at(point, u, time); });
      if (kind == "integral") return quantity.integral(u, time);
      if (kind == "l2_norm") return quantity.l2_norm(u, time);
      return kind == "min" ? quantity.min(u, time) : quantity.max(u, time);
    };
    measurements_.push_back({report, measure});
    if (kind == "min" || kind == "max") continue;
    measurements_.back().objective = [=] {
      if (kind == "probe") return Objective::at(quantity, point);
      return kind == "integral" ? Objective::integral(quantity) : Objective::l2_norm(quantity);
    };
  }
}

Reports::Reports(const Job& job, const Scope& scope, const Space& space, const std::optional<Field>& known)
    : Reports(job, scope, [&](const Expression& expression, const Over& over, const DeckValue&) {
        return Quantity(space, internal::value_qfunction(job.runtime, {expression}), over, known);
      }) {}

void Reports::take_reactions_from(const Constraints& constraints, std::function<void(Vector&)> set_residual) {
  reactions_->connect(constraints, std::move(set_residual));
}

std::optional<Objective> Reports::objective(const std::string& name) const {
  for (const Measurement& measurement : measurements_) {
    if (measurement.report.name == name && measurement.objective) return measurement.objective();
  }
  return {};
}

std::vector<Report> Reports::evaluate(const Vector& u, double time) const {
  const std::vector<double> reactions = reactions_->values();
  std::vector<Report> reports;
  for (const Measurement& measurement : measurements_) {
    reports.push_back(measurement.report);
    reports.back().value = measurement.measure(u, time, reactions);
  }
  return reports;
}

}  // namespace kiln
