#pragma once

#include <map>
#include <string>
#include <vector>

#include "kiln/io/results.hpp"
#include "kiln/operator/interpolation.hpp"

namespace kiln::internal {

/// Turns a model's state into the fields of a result file, which has one set of nodes. Everything here is collective.
class FieldSplitter {
 public:
  explicit FieldSplitter(const Space& space);

  /// That of the file: for several fields, of their highest degree, at which the others are exact too.
  const Space& nodal_space() const { return nodal_; }
  /// Named fields keep their names in the first vector of the state, and follow that vector's name in later ones.
  std::vector<ResultField> fields_of(const std::vector<ResultField>& state) const;

 private:
  Space space_, nodal_;
  std::map<std::string, Interpolation> raisers_;  ///< For the fields of lower degrees.
};

}  // namespace kiln::internal
