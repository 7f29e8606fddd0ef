#include "kiln/driver/study/resize.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/text.hpp"
#include "kiln/driver/run/mesh_from_deck.hpp"

namespace kiln::internal {

int refinements(const Deck& deck) { return static_cast<int>(deck["mesh"]["refine"].otherwise("0").integer(0, 30)); }

std::vector<double> box_counts(const Deck& deck) {
  std::vector<double> counts;
  for (const Size count : box_from_deck(deck).elements) counts.push_back(std::ldexp(count, refinements(deck)));
  return counts;
}

Deck with_box_of(const Deck& deck, double elements) {
  const std::vector<double> counts = box_counts(deck);
  std::vector<int> thinnest_first(counts.size());
  std::iota(thinnest_first.begin(), thinnest_first.end(), 0);
  std::ranges::stable_sort(thinnest_first, {}, [&](int d) { return counts[d]; });

  // Later directions make up for the rounding of earlier ones.
  double factor = elements / std::reduce(counts.begin(), counts.end(), 1.0, std::multiplies{});
  double directions_left = std::ssize(counts);
  std::vector<std::string> resized(counts.size());
  for (const int d : thinnest_first) {
    const double count = std::max(1.0, std::round(counts[d] * std::pow(factor, 1 / directions_left--)));
    factor *= counts[d] / count;
    resized[d] = fmt::format("{:.0f}", count);
  }
  return deck.with("mesh.refine=0").with("mesh.box.elements=[" + join(resized) + "]");
}

}  // namespace kiln::internal
