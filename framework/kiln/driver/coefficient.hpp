#pragma once

#include <limits>

#include "kiln/driver/job.hpp"

namespace kiln {

/// The values that make physical sense.
struct Interval {
  double lower = 0, upper = std::numeric_limits<double>::infinity();
  bool includes_lower = false, includes_upper = false;
};

/// One of a material's values. A constant out of range is an error. An expression in position gets a warning if it is
/// out of range at the middle of one of the material's elements, at time 0. Collective.
Expression coefficient(const Job& job, const Scope& scope, const DeckValue& material, const DeckValue& value,
                       const Interval& range = {});

/// One that may depend on direction: a value, a list of one for each axis, or a list of rows. Returns the value, or the
/// matrix row by row. That must be positive definite, or with `may_vanish` semi-definite, as checked above. Collective.
std::vector<Expression> matrix_coefficient(const Job& job, const Scope& scope, const DeckValue& material,
                                           const DeckValue& value, bool may_vanish = false);

}  // namespace kiln
