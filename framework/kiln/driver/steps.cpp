#include "kiln/driver/steps.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"

namespace kiln {

Steps::Steps(const DeckValue& time, double its_end, double its_length) : end(its_end), length(its_length) {
  constexpr int most = 1'000'000'000;
  // Rounding must not leave a sliver of a last step.
  const double needed = std::ceil(end / length * (1 - 1e-12));
  if (!(needed <= most)) time.fail("that is {:.3g} steps, and the most is {}.", needed, internal::format_count(most));
  count = std::max<Size>(1, static_cast<Size>(needed));
}

double Steps::time_after(Size step) const {
  if (step == count) return end;
  if (step == first_) return start_;
  // 7 steps of 0.1 end at the 0.7 that a deck would name, so a run that is extended from there keeps its bits.
  return std::stod(fmt::format("{:.15g}", start_ + static_cast<double>(step - first_) * length));
}

Steps Steps::resumed(const DeckValue& block, Size step, double time) const {
  if (step <= count && time_after(step) == time) return *this;
  if (time > end) block["end"].fail("the checkpoint is already past this, at time {}.", time);
  Steps rest(block, end - time, length);
  rest.count = step + (time == end ? 0 : rest.count);
  rest.end = end;
  rest.first_ = step;
  rest.start_ = time;
  return rest;
}

}  // namespace kiln
