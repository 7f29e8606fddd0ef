#include "kiln/driver/summary.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "kiln/core/version.hpp"

namespace kiln {
namespace {

// Absolute, whether or not the deck gives it as a percentage.
double tolerance(const DeckValue& within, const Scope& scope, double expected) {
  const std::string text = within.text();
  if (!text.ends_with('%')) return scope.number(within);
  const std::optional<double> percent =
      within.blame([&] { return scope.parse(text.substr(0, text.size() - 1)).constant(); });
  if (!percent) within.fail("expected a constant, but '{}' varies.", text);
  if (expected == 0) within.fail("a percentage of an expected 0 is 0. Give an absolute tolerance.");
  return *percent / 100 * std::abs(expected);
}

}  // namespace

Report::Report(const DeckValue& entry, const Scope& scope) : name(entry.key()), where(entry.where()) {
  if (!entry["expect"] && !entry["within"]) return;
  expect = scope.unfollowed().number(entry["expect"]);
  within = tolerance(entry["within"], scope.unfollowed(), *expect);
  if (within < 0) entry["within"].fail("a tolerance cannot be negative.");
}

bool Report::passes() const { return std::isfinite(value) && (!expect || std::abs(value - *expect) <= within); }

std::vector<std::string> Summary::misses() const {
  std::vector<std::string> lines;
  for (const Report& report : reports) {
    if (report.passes()) continue;
    const std::string wanted = report.expect ? fmt::format("{} within {}", *report.expect, report.within) : "a number";
    lines.push_back(fmt::format("{}: expected {}, but found {}.", report.where, wanted, report.value));
  }
  return lines;
}

std::string Summary::json() const {
  using Json = nlohmann::ordered_json;
  Json values = Json::object(), expectations = Json::object();
  for (const Report& report : reports) {
    values[report.name] = report.value;
    if (!report.expect) continue;
    expectations[report.name] = {{"expect", *report.expect}, {"within", report.within}, {"met", report.passes()}};
  }
  Json all{{"format", 1},
           {"version", version()},
           {"app", app},
           {"backend", backend},
           {"device", device},
           {"ranks", ranks},
           {"transport", transport},
           {"elements", elements},
           {"degree", degree},
           {"dofs", dofs},
           {"converged", converged},
           {"linear_iterations", solves.linear_iterations},
           {"newton_iterations", solves.newton_iterations},
           {"residual", solves.residual},
           {"steps", steps},
           {"time", time},
           {"report", values},
           {"expectations", expectations},
           {"peak_device_bytes", peak_bytes},
           {"jit", {{"compiled", jit.compiled}, {"cached", jit.cached}}},
           {"seconds", seconds}};
  for (const auto& [report, by] : gradients) {
    for (const auto& [parameter, slope] : by) all["gradient"][report][parameter] = slope;
  }
  if (!result.empty()) all["result"] = result.filename().string();
  if (!error.empty()) all["error"] = error;
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kiln
