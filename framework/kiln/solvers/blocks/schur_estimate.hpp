#pragma once

#include <string>
#include <vector>

#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln::internal {

/// What eliminating other fields adds to the block of a scalar field, as a mass matrix whose weight comes from the
/// tangent at each point. For Stokes flow that is the pressure's mass over the viscosity. Everything here is
/// collective.
class SchurEstimate {
 public:
  SchurEstimate(const Jacobian& jacobian, std::string field, std::vector<std::string> eliminated);

  /// Follows the Jacobian's values.
  void update();
  /// Whether the whole Schur complement is negative definite, as of then.
  bool is_negative() const { return is_negative_; }
  /// They are positive, and so have the wrong sign if it is.
  const std::vector<Term>& terms() const { return terms_; }

 private:
  /// Sets the weights of one of those terms, and returns the sum that kernel::SchurWeight gives.
  double weigh(const Term& mass) const;

  Jacobian jacobian_;
  std::string field_;
  std::vector<std::string> eliminated_;
  std::vector<Term> terms_;
  std::optional<Size> version_;
  bool is_negative_ = false;
};

}  // namespace kiln::internal
