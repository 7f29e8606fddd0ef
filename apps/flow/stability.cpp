#include "stability.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace kiln::apps {
namespace {

constexpr const char* differences_source = R"(
  auto differences(double ratio, double mean, double u, double last, double before) {
    const double first = u - last, second = first - ratio * (last - before);
    return Vec{(u - mean) * (u - mean), first * first, second * second};
  })";

// At order 3, advection alone is stable up to about here.
constexpr double safe_cfl = 0.45;

}  // namespace

StabilityWatch::StabilityWatch(const FlowProblem& problem, const Splitting& scheme)
    : log_(problem.job.log()),
      scheme_(scheme),
      advice_(fmt::format("Take shorter steps, as with `time.cfl: {}` at order 3.", safe_cfl)),
      differences_(problem.job.runtime, differences_source, "differences"),
      records_(scheme.transported().size()) {
  if (problem.faces.outflow) advice_ += " Flow that comes in through an outflow is unstable at any step.";
}

void StabilityWatch::note(double time, double cfl) {
  if (!std::isfinite(cfl)) {
    throw SolveError("{}", instability().value_or("the velocity is not finite. Check the deck's expressions."));
  }
  latest_ = {time, cfl};
  if (!last_sound_) last_sound_ = latest_;
  greatest_ = std::max(greatest_, cfl);
}

void StabilityWatch::look(double time, bool is_last) {
  // In radians a step: a motion that turns faster than this is amplified, or followed badly.
  const double fastest = std::array{0.03, 0.15, 0.3}.at(scheme_.order() - 1);
  bool is_sound = true;
  for (std::size_t k = 0; k < records_.size(); ++k) {
    const Transport& field = *scheme_.transported()[k];
    const auto& levels = field.levels();
    const double mean = field.space().components() == 1 ? sum(levels.u) / field.space().global_size() : 0;
    std::array norms = differences_(scheme_.last_ratio(), mean, levels.u, levels.last, levels.before);
    for (double& norm : norms) norm = std::sqrt(norm);
    const auto [size, first, second] = norms;
    Record& record = records_[k];
    if (second <= fastest * first || second <= std::max(1e-3 * std::max(size, record.size), scheme_.noise(field))) {
      record = {std::max(size, record.size), 0};
      continue;
    }
    is_sound = false;
    // One look may just have met a sudden load.
    if (++record.bad_looks < 2 && !is_last) continue;
    if (record.size == 0) record.size = size;
    if (size > 100 * record.size && record.bad_looks > 1) throw SolveError("{}", instability().value());
    if (std::exchange(has_warned_, true)) continue;
    log_.warning(
        "At t = {:g} the steps are too long to follow the {}, which may be unstable and wrong. The CFL number is "
        "{:.3g}. {}",
        time, k == 0 ? "velocity" : "temperature", latest_->cfl, advice_);
  }
  if (is_sound) last_sound_ = latest_;
}

std::optional<std::string> StabilityWatch::instability() const {
  const bool has_seen_it = std::ranges::any_of(records_, [](const Record& record) { return record.bad_looks > 0; });
  if (!latest_ || (!has_seen_it && latest_->cfl <= 1)) return {};
  const std::string later =
      latest_->time > last_sound_->time ? fmt::format(", and {:.3g} at t = {:g}", latest_->cfl, latest_->time) : "";
  return fmt::format("the flow is unstable. Its CFL number was {:.3g} at t = {:g}{}. {}", last_sound_->cfl,
                     last_sound_->time, later, advice_);
}

}  // namespace kiln::apps
