#pragma once

#include "kiln/space/space.hpp"

namespace kiln::internal {

/// The ratios of lengths that make a discrete operator ill-conditioned. They are rough, and have no unit.
struct Proportions {
  /// Collective, and the same on any partition.
  explicit Proportions(const Space& space);

  /// The body's length over the least mean spacing of an element's nodes.
  double resolution = 1;
  /// The most that an element is longer than it is thick.
  double aspect = 1;
  /// The body's length over its mean thickness.
  double slenderness = 1;
};

}  // namespace kiln::internal
