#pragma once

#include <optional>
#include <string>

#include "kiln/solvers/accuracy/error_bound.hpp"
#include "kiln/solvers/nonlinear/equations.hpp"

namespace kiln::internal {

/// The end of every solve. A small residual does not mean a small error where a few rows or one component dominate its
/// norm, so this shows that each component's error is small, and goes on by iterative refinement until it is.
/// Everything here is collective.
class Refinement {
 public:
  explicit Refinement(Equations& equations);

  /// Does the set-up that the first `finish` would do. The equations must have been linearised.
  void prepare();
  void begin(const Vector& first_guess) { guess_ = gauge_.largest(first_guess); }
  /// Whether a Newton step was so short that the Jacobian before it still serves.
  bool is_short(const Vector& step, const Vector& u);

  /// The residual is that of u. If its error is small, u is left as it is. Where the error cannot be made small there
  /// is a warning; but if the residual does not meet the tolerance either, this returns why the solve has failed.
  [[nodiscard]] std::optional<std::string> finish(Vector& u, bool meets_tolerance);

 private:
  double target() const;
  Magnitudes allowed_for(const Magnitudes& sizes) const;
  bool find_error(const Vector& u, Vector& error);
  double unexplained(const Magnitudes& errors, const Magnitudes& sizes) const;
  std::optional<std::string> give_up(const std::string& reason, bool meets_tolerance);

  Equations& equations_;
  MagnitudeGauge gauge_;
  std::optional<ErrorBound> bound_;
  Magnitudes guess_;
  bool has_warned_ = false;
};

}  // namespace kiln::internal
