#include "kiln/driver/run/progress.hpp"

#include <cmath>

namespace kiln::internal {
namespace {

std::string as_clock(double seconds) {
  const auto whole = static_cast<Size>(std::ceil(seconds));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void Progress::after(Size step, const solvers::Result& solves) {
  // The first step compiles kernels, so it says nothing of the pace.
  if (step == first_) since_first_ = {};
  const bool ends_tenth = 10 * step / steps_.count > 10 * (step - 1) / steps_.count;
  if (!ends_tenth && since_line_.seconds() < 60) return;
  since_line_ = {};

  std::string line = fmt::format("  step {:{}} of {}  t = {:<11.6g}", step, std::to_string(steps_.count).size(),
                                 steps_.count, steps_.time_after(step));
  if (solves.newton_iterations > 0) line += fmt::format("  {:5} Newton and", solves.newton_iterations);
  if (solves.linear_iterations > 0) line += fmt::format("  {:6} linear iterations", solves.linear_iterations);
  if (step > first_)
    line += "  " + as_clock(since_first_.seconds() * (steps_.count - step) / (step - first_)) + " left";
  log_.progress("{}", line);
}

}  // namespace kiln::internal
