#pragma once

#include <numbers>

#include "kiln/space/space.hpp"

namespace kiln {

/// The earlier values within an implicit step, for a term that is the rate of a function H(u) instead of u itself.
/// The stepper keeps them up to date. That rate is (H(u) - H(start) - carried (H(first) - H(start))) times the shift
/// of Operator::set_rate, and steps conserve H exactly.
struct Stages {
  /// The weight of the first stage in the second.
  static constexpr double carried = 1 + std::numbers::sqrt2;

  explicit Stages(const Space& space) : start(space.vector("step's start")), first(space.vector("first stage")) {}

  /// While the first stage is being solved, `first` equals `start`.
  Vector start, first;
};

}  // namespace kiln
