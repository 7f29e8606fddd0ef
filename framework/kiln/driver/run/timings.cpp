#include "kiln/driver/run/timings.hpp"

#include <algorithm>
#include <vector>

#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

const std::vector<std::string> phases{"setup", "solve", "report", "output"};

bool is_within(const std::string& path, const std::string& region) { return (path + "/").starts_with(region + "/"); }

// Rank 0's regions in the order of the phases, each after the one that holds it.
std::vector<std::string> shared_paths(const Runtime& runtime) {
  std::vector<std::string> paths;
  for (const auto& region : runtime.timers().totals()) paths.push_back(region.first);
  std::ranges::sort(paths, {}, [](const std::string& path) {
    const auto holds = [&](const std::string& phase) { return is_within(path, phase); };
    return std::pair(std::ranges::find_if(phases, holds), path);
  });
  std::string lines = join(paths, "\n") + "\n";
  runtime.communicator().broadcast(lines);
  paths.clear();
  for (std::size_t start = 0; start < lines.size(); start += paths.back().size() + 1) {
    paths.push_back(lines.substr(start, lines.find('\n', start) - start));
  }
  return paths;
}

}  // namespace

std::map<std::string, double> seconds_by_phase(const Runtime& runtime, double total) {
  std::map<std::string, double> seconds{{"total", total}};
  for (const char* name : {"jit", "halo", "reduce"}) seconds[name] = runtime.timers().seconds(name);
  for (const std::string& phase : phases) {
    double& sum = seconds[phase];
    for (const auto& [path, region] : runtime.timers().totals()) {
      if (is_within(path, phase) && (path + "/").find("/jit/") == std::string::npos) sum += region.own_seconds;
    }
  }
  for (auto& entry : seconds) entry.second = runtime.communicator().max(entry.second);
  return seconds;
}

void log_times(const Runtime& runtime, double total) {
  const Communicator& ranks = runtime.communicator();
  const double longest = ranks.max(total);
  const auto log_row = [&](const std::string& label, double seconds, Size calls, double least_shown) {
    const double least = ranks.min(seconds), mean = ranks.sum(seconds) / ranks.size(), most = ranks.max(seconds);
    if (most < least_shown) return;
    runtime.log().progress("  {:32} {:9.3f} {:9.3f} {:9.3f} {:>11}", label, least, mean, most, format_count(calls));
  };

  runtime.log().progress("\n{:34} {:>9} {:>9} {:>9} {:>11}", "Seconds, over the ranks", "min", "mean", "max", "calls");
  const auto& totals = runtime.timers().totals();
  for (const std::string& path : shared_paths(runtime)) {
    const Timers::Total region = totals.contains(path) ? totals.at(path) : Timers::Total{};
    const auto depth = std::ranges::count(path, '/');
    const std::string label = std::string(2 * depth, ' ') + path.substr(path.rfind('/') + 1);
    log_row(label, region.seconds, region.calls, depth == 0 ? 0 : 0.02 * longest);
  }
  log_row("total", total, 1, 0);
  const Jit::Counts kernels = runtime.jit().counts();
  runtime.log().progress("  jit: {} compiled and {} from the cache, in {:.3f} s", kernels.compiled, kernels.cached,
                         runtime.timers().seconds("jit"));
}

}  // namespace kiln::internal
