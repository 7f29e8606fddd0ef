#include "kiln/driver/study/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace kiln::internal {
namespace {

// The bake-off reports the first two. For other apps the last is unknowns times steps over the time of the solve.
const std::vector<std::string> throughputs{"operator_gdofs_per_s", "cg_gdofs_per_s", "solve_gdofs_per_s"};

// Ascending.
template <class Figure>
std::vector<double> samples_of(const std::vector<Summary>& runs, const Figure& figure) {
  std::vector<double> samples(runs.size());
  std::ranges::transform(runs, samples.begin(), figure);
  std::ranges::sort(samples);
  return samples;
}

double median(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void add_throughput(Json& row, const std::string& name, const std::vector<double>& samples) {
  row[name] = median(samples);
  row[name + "_min"] = samples.front();
  row[name + "_max"] = samples.back();
  if (samples.size() > 1) row[name + "_spread"] = (samples.back() - samples.front()) / median(samples);
}

void add_kernel(Json& row, const Summary& run, const Peaks& peaks) {
  const double applies_per_second = row.at(throughputs[0]).get<double>() * 1e9 / static_cast<double>(run.dofs);
  row["tangent"] = run.kernel->is_stored ? "stored" : "recomputed";
  row["gb_per_s"] = applies_per_second * run.apply_bytes / 1e9;
  row["peak_gb_per_s"] = peaks.bytes_per_second / 1e9;
  row["bandwidth_share"] = applies_per_second * run.apply_bytes / peaks.bytes_per_second;
  row["gflop_per_s"] = applies_per_second * run.apply_flops / 1e9;
  row["peak_gflop_per_s"] = peaks.flops_per_second / 1e9;
  if (run.kernel->threads == 0) return;
  row["threads"] = run.kernel->threads;
  row["registers"] = run.kernel->registers;
  row["spilled_bytes"] = run.kernel->spilled_bytes;
  row["shared_bytes"] = run.kernel->shared_bytes;
  row["occupancy"] = run.kernel->occupancy;
}

// The deck names reports, so their columns are kept apart from Kiln's own.
std::string report_column(const std::string& name) { return "report." + name; }

// How many times finer the second case is, where the two differ in this key alone.
double refinement(const Json& coarse, const Json& fine, const std::string& key) {
  if (key == "time.step") return fine.at("steps").get<double>() / coarse.at("steps").get<double>();
  if (coarse.at("dimension") != fine.at("dimension") || coarse.at("degree") != fine.at("degree")) return 1;
  return std::pow(fine.at("elements").get<double>() / coarse.at("elements").get<double>(),
                  1 / fine.at("dimension").get<double>());
}

}  // namespace

Json case_row(const ParameterSweep& sweep, int index, const std::string& status, const std::string& message) {
  Json row{{"case", index + 1}};
  for (int key = 0; key < std::ssize(sweep.keys()); ++key) {
    const DeckValue& value = sweep.value(index, key);
    const std::string text = value.is_list() || value.is_map() ? value.yaml() : value.text();
    const Json number = Json::parse(text, nullptr, false);
    row[sweep.keys()[key]] = number.is_number() ? number : Json(text);
  }
  row["status"] = status;
  row["message"] = message;
  return row;
}

void add_figures(Json& row, const std::vector<Summary>& runs, const std::optional<Peaks>& peaks) {
  const Summary& run = runs.front();
  const bool expects = std::ranges::any_of(run.reports, [](const Report& report) { return report.expect.has_value(); });
  row["expectations"] = !run.misses().empty() ? "missed" : expects ? "met" : "";
  // What is swept stays as the deck gave it.
  row.emplace("ranks", run.ranks);
  row.emplace("degree", run.degree);
  row.update({{"dimension", run.dimension},
              {"elements", run.elements},
              {"dofs", run.dofs},
              {"steps", run.steps},
              {"linear_iterations", run.solves.linear_iterations},
              {"newton_iterations", run.solves.newton_iterations}});
  for (std::size_t i = 0; i < run.reports.size(); ++i) {
    const std::string& name = run.reports[i].name;
    if (run.kernel && std::ranges::count(throughputs, name) > 0) {
      add_throughput(row, name, samples_of(runs, [&](const Summary& each) { return each.reports[i].value; }));
    } else {
      row[report_column(name)] = run.reports[i].value;
    }
  }
  if (run.kernel) {
    add_kernel(row, run, peaks.value());
  } else {
    const double work = 1e-9 * static_cast<double>(run.dofs) * static_cast<double>(std::max<Size>(run.steps, 1));
    add_throughput(row, throughputs[2],
                   samples_of(runs, [&](const Summary& each) { return work / each.seconds.at("solve"); }));
  }
  for (const std::string name : {"setup", "solve", "halo", "reduce"}) {
    row[name + "_seconds"] = median(samples_of(runs, [&](const Summary& each) { return each.seconds.at(name); }));
  }
  row["jit_seconds"] = run.seconds.at("jit");
  row["peak_device_bytes"] = run.peak_bytes;
}

void add_orders(Json& rows, int index, const ParameterSweep& sweep) {
  Json& row = rows[index];
  const Deck deck = sweep.deck(index);
  for (int key = 0; key < std::ssize(sweep.keys()); ++key) {
    const std::optional<int> previous = sweep.previous(index, key);
    if (!previous || rows[*previous]["status"] != "ok") continue;
    const double ratio = refinement(rows[*previous], row, sweep.keys()[key]);
    if (ratio == 1) continue;
    for (const DeckValue& report : deck["report"].entries()) {
      if (!report["l2_norm"] && report.key().find("error") == std::string::npos) continue;
      const std::string column = report_column(report.key());
      const Json before = rows[*previous].value(column, Json()), after = row.value(column, Json());
      if (!before.is_number() || !after.is_number()) continue;
      row[(sweep.keys()[key] == "time.step" ? "time_order." : "order.") + report.key()] =
          std::log(std::abs(before.get<double>() / after.get<double>())) / std::log(ratio);
    }
  }
}

void add_scaling(Json& rows, const ParameterSweep& sweep) {
  const int key = static_cast<int>(std::ranges::find(sweep.keys(), "ranks") - sweep.keys().begin());
  if (key == std::ssize(sweep.keys())) return;
  std::map<int, std::vector<int>> curves;  // The cases that differ only in their ranks, by the first of them.
  for (int index = 0; index < sweep.size(); ++index) {
    int first = index;
    while (const std::optional<int> previous = sweep.previous(first, key)) first = *previous;
    if (rows[index]["status"] == "ok") curves[first].push_back(index);
  }
  // Throughputs serve strong and weak scaling alike.
  const auto speed = [&](int index) {
    const Json& figure = rows[index].at(throughputs[rows[index].contains(throughputs[0]) ? 0 : 2]);
    return figure.is_number() ? figure.get<double>() : NAN;
  };
  for (const auto& [first, cases] : curves) {
    const int base = std::ranges::min(cases, {}, [&](int index) { return sweep.ranks(index); });
    for (const int index : cases) {
      const double speedup = speed(index) / speed(base);
      rows[index]["speedup"] = speedup;
      rows[index]["parallel_efficiency"] = speedup * sweep.ranks(base) / sweep.ranks(index);
    }
  }
}

std::vector<std::string> compare_speeds(Json& row, const Json& baseline, double margin) {
  std::vector<std::string> slowdowns;
  for (const std::string& name : throughputs) {
    const auto figure = [&](const Json& of, const char* suffix) { return of.at(name + suffix).get<double>(); };
    if (!row.value(name, Json()).is_number() || !baseline.value(name, Json()).is_number()) continue;
    row[name + "_ratio"] = figure(row, "") / figure(baseline, "");
    if (figure(row, "_max") >= (1 - margin) * figure(baseline, "_min")) continue;
    slowdowns.push_back(fmt::format("{} is {:.4g} to {:.4g}, and was {:.4g} to {:.4g}", name, figure(row, "_min"),
                                    figure(row, "_max"), figure(baseline, "_min"), figure(baseline, "_max")));
  }
  return slowdowns;
}

std::string headline(const Json& row) {
  if (row["status"] != "ok") return fmt::format("{}: {}", row.value("status", ""), row.value("message", ""));
  std::string line = fmt::format("{} unknowns", row.value("dofs", Size{0}));
  for (const auto& [name, value] : row.items()) {
    if (!value.is_number()) continue;
    if (name.starts_with("report.")) {
      line += fmt::format(", {} {:.6g}", name.substr(name.find('.') + 1), value.get<double>());
    } else if (name.starts_with("order.") || name.starts_with("time_order.") ||
               std::ranges::count(throughputs, name) > 0) {
      line += fmt::format(", {} {:.3g}", name, value.get<double>());
    }
  }
  return line;
}

}  // namespace kiln::internal
