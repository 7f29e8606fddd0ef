#include "kiln/driver/run/progress.hpp"

#include <cmath>
#include <utility>

namespace kiln::internal {
namespace {

std::string as_clock(double seconds) {
  const auto whole = static_cast<Size>(std::ceil(seconds));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

double Progress::tenths(Size step, double time) const {
  const std::optional<Size> count = steps_.count();
  return count ? static_cast<double>(10 * step) / static_cast<double>(*count) : 10 * (time / steps_.end());
}

void Progress::after(Size step, double time, const solvers::Result& solves) {
  const double before = std::exchange(tenths_, tenths(step, time));
  // The first step compiles kernels, so it says nothing of the pace.
  if (step == first_) {
    since_first_ = {};
    tenths_at_first_ = tenths_;
  }
  if (std::floor(tenths_) == std::floor(before) && since_line_.seconds() < 60) return;
  since_line_ = {};

  const std::optional<Size> count = steps_.count();
  std::string line = count ? fmt::format("  step {:{}} of {}", step, std::to_string(*count).size(), *count)
                           : fmt::format("  step {:5}", step);
  line += fmt::format("  t = {:<11.6g}", time);
  if (solves.newton_iterations > 0) line += fmt::format("  {:5} Newton and", solves.newton_iterations);
  if (solves.linear_iterations > 0) line += fmt::format("  {:6} linear iterations", solves.linear_iterations);
  if (tenths_ > tenths_at_first_)
    line += "  " + as_clock(since_first_.seconds() * (10 - tenths_) / (tenths_ - tenths_at_first_)) + " left";
  log_.progress("{}", line);
}

}  // namespace kiln::internal
