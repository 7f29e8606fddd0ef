#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/deck/expression.hpp"

namespace kiln {

/// Evaluates expressions on the host, at many points. What they have in common is worked out once.
class Evaluator {
 public:
  /// `variables` must name all that the expressions use.
  Evaluator(const std::vector<Expression>& expressions, const std::vector<std::string>& variables);

  /// From [point][variable] to [point][expression]. With as many expressions as variables, the two may be one array.
  void operator()(std::span<const double> points, std::span<double> results) const;

 private:
  // The variables come first, then each distinct number and operation.
  std::vector<Expression::Term> terms_;
  int variables_;
  std::vector<int> results_;
};

}  // namespace kiln
