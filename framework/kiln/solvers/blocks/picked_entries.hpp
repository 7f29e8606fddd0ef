#pragma once

#include <string>
#include <vector>

#include "kiln/operator/terms/linear_term.hpp"

namespace kiln::internal {

/// A few entries of the sum of the tangents of some terms, which have the same points. Everything here is collective.
class PickedEntries {
 public:
  /// A row or a column: see TangentSide::find.
  struct Line {
    std::string field;
    int component, part;
  };

  explicit PickedEntries(const std::vector<LinearTerm*>& terms);

  /// The entry's place among the numbers of a point, or -1 if it is zero everywhere.
  int pick(const Line& row, const Line& column);
  /// An odd count, since a GPU stores an even one in pairs.
  int numbers() const { return count_ | 1; }
  /// Laid out as point data with that many components is.
  Vector values() const;

 private:
  struct Picked {
    LinearTerm* term;
    TangentSide rows, columns;
    std::vector<int> places;
  };
  std::vector<Picked> terms_;
  int count_ = 0;
};

}  // namespace kiln::internal
