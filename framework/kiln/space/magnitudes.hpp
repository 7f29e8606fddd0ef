#pragma once

#include <vector>

#include "kiln/space/space.hpp"

namespace kiln {

/// Measures vectors of one space. Everything here is collective, and has the same bits on any partition.
class MagnitudeGauge {
 public:
  explicit MagnitudeGauge(const Space& space);

  /// The largest magnitude in each component, or in each of several fields. A NaN counts as infinite. A space that was
  /// made from arrays counts as having one component.
  std::vector<double> largest(const Vector& x) { return measure(x, false); }
  /// Internal: the same of the inverses of the entries that are not zero.
  std::vector<double> largest_inverse(const Vector& x) { return measure(x, true); }

 private:
  std::vector<double> measure(const Vector& x, bool inverts);

  Space space_;
  Size components_, parts_, merged_parts_;
  Array<double> partial_, merged_;
};

namespace internal {

/// What a MagnitudeGauge gives.
using Magnitudes = std::vector<double>;

/// The largest of values[c] / allowed[c], where 0 / 0 is 0.
double excess(const Magnitudes& values, const Magnitudes& allowed);

}  // namespace internal
}  // namespace kiln
