#include "kiln/driver/run/run_deck.hpp"

#include <algorithm>

#include "kiln/driver/job.hpp"
#include "kiln/driver/run/timings.hpp"
#include "kiln/io/checkpoint.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/folder_claim.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {
namespace {

const App& app_of(const std::vector<App>& apps, const Deck& deck) {
  std::vector<std::string> names,
      keys{"app",    "mesh",       "degree",  "parameters", "report", "reproducible", "gpu_compiler", "transport",
           "output", "checkpoint", "compare", "sweep",      "tables", "inputs",       "gradient"};
  const auto add_keys = [&](const App& app) {
    keys.insert(keys.end(), app.own_keys.begin(), app.own_keys.end());
    keys.insert(keys.end(), app.usual_keys.begin(), app.usual_keys.end());
  };
  for (const App& app : apps) names.push_back(app.name);
  // A misspelt `app` is an unknown key, before it is a missing one.
  if (!deck["app"]) {
    for (const App& app : apps) add_keys(app);
    deck.only(keys);
  }
  const App& app = *std::ranges::find(apps, deck["app"].choice(names), &App::name);
  add_keys(app);
  deck.only(keys);
  return app;
}

void log_reports(const Log& log, const std::vector<Report>& reports) {
  if (reports.empty()) return;
  log.progress("\nReport");
  std::size_t width = 0;
  for (const Report& report : reports) width = std::max(width, report.name.size());
  for (const Report& report : reports) {
    const std::string verdict = !report.expect
                                    ? ""
                                    : fmt::format("  {}: expected {} within {}", report.passes() ? "ok" : "MISSED",
                                                  *report.expect, report.within);
    log.progress("  {:{}}  {:20.13g}{}", report.name, width, report.value, verdict);
  }
}

void log_gradients(const Log& log, const std::vector<Summary::Gradient>& gradients) {
  if (!gradients.empty()) log.progress("\nGradient");
  for (const auto& [report, by] : gradients) {
    for (const auto& [parameter, slope] : by) log.progress("  {:20.13g}  {} by {}", slope, report, parameter);
  }
}

void write_summary(Job& job, const Stopwatch& total) {
  job.summary.transport = job.runtime.transport().name;
  job.summary.jit = job.runtime.jit().counts();
  job.summary.peak_bytes = job.runtime.communicator().max(job.runtime.device().peak_bytes());
  job.summary.seconds = seconds_by_phase(job.runtime, total.seconds());
  write_file(job.runtime.communicator(), job.output / "summary.json", job.summary.json());
}

// Leaves nothing that could pass for this run's result.
void record_failure(Job& job, const Error& error, const Stopwatch& total) {
  if (job.runtime.communicator().rank() == 0) {
    std::error_code none_there;
    std::filesystem::rename(job.output / "solution.vtkhdf", job.output / "solution.vtkhdf.old", none_there);
  }
  job.summary.error = error.what();
  job.summary.reports.clear();
  job.summary.gradients.clear();
  write_summary(job, total);
}

}  // namespace

void check_keys(const std::vector<App>& apps, const Deck& deck) { app_of(apps, deck); }

Summary run_deck(const std::vector<App>& apps, const Deck& deck, const RunOptions& options) {
  const Stopwatch total;
  const App& app = app_of(apps, deck);
  const Communicator ranks(options.runtime.communicator);
  const std::filesystem::path output = options.output_for(deck);
  const FolderClaim claim(ranks, output, options.runtime.log);
  if (!options.restarts && !options.overwrite && !Checkpoints::list(ranks, output).empty()) {
    throw InputError(
        "'{}' holds checkpoints of an earlier run, whose results this one would replace. Choose another "
        "--output, or remove them, as `run --overwrite` does.",
        output.string());
  }
  Job job(deck, options, app.own_keys);
  if (deck["checkpoint"] && !deck["time"]) {
    job.log().notice("{}: a run without time steps writes no checkpoints.", deck["checkpoint"].where());
  }
  job.summary.app = app.name;
  try {
    app.run(job);
  } catch (const SolveError& error) {
    if (job.has_begun()) record_failure(job, error, total);
    throw;
  } catch (const Stopped& stop) {
    record_failure(job, stop, total);
    throw;
  } catch (const Interrupted& interruption) {
    if (job.has_begun()) record_failure(job, interruption, total);
    throw;
  }
  if (!job.gradient_parameters().empty() && job.summary.gradients.empty()) {
    deck["gradient"].fail("the app '{}' makes no steady solve, so it has no gradients.", app.name);
  }
  job.begin();  // For an app that has recorded nothing.
  job.summary.converged = true;
  log_reports(job.log(), job.summary.reports);
  log_gradients(job.log(), job.summary.gradients);
  write_summary(job, total);
  log_times(job.runtime, total.seconds());
  job.log().progress("\nResults are in {}", job.output.string());
  return job.summary;
}

}  // namespace kiln::internal
