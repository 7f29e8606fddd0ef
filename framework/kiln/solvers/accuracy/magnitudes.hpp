#pragma once

#include <vector>

#include "kiln/space/space.hpp"

namespace kiln::internal {

/// A number for each component, or for each of several fields. A space that was made from arrays counts as having one.
using Magnitudes = std::vector<double>;

/// Measures vectors of one space. Everything here is collective, and has the same bits on any partition.
class MagnitudeGauge {
 public:
  explicit MagnitudeGauge(const Space& space);

  /// The largest magnitude in each component. A NaN counts as infinite.
  Magnitudes largest(const Vector& x) { return measure(x, false); }
  /// The same of the inverses of the entries that are not zero.
  Magnitudes largest_inverse(const Vector& x) { return measure(x, true); }

 private:
  Magnitudes measure(const Vector& x, bool inverts);

  Space space_;
  Size components_, parts_, merged_parts_;
  Array<double> partial_, merged_;
};

/// The largest of values[c] / allowed[c], where 0 / 0 is 0.
double excess(const Magnitudes& values, const Magnitudes& allowed);

}  // namespace kiln::internal
