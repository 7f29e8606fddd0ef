#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln::internal {

/// What eliminating other fields adds to the block of a scalar field, -B A⁻¹ B', as terms whose coefficients come from
/// the tangent at each point. Everything here is collective.
///
/// For short waves it is a mass matrix: in Stokes flow, the pressure's over the viscosity. Where A has inertia, as in a
/// short time step, for long waves it is a diffusion. The inverses of the two add up (Cahouet and Chabard, 1988).
class SchurEstimate {
 public:
  SchurEstimate(const Jacobian& jacobian, std::string field, std::vector<std::string> eliminated);

  /// Follows the Jacobian's values. The rest is as of the last call.
  void update();
  /// Whether the whole Schur complement is negative definite. The terms are positive in any case.
  bool is_negative() const { return is_negative_; }
  bool has_inertia() const { return has_inertia_; }
  const std::vector<Term>& short_waves() const { return short_waves_; }
  /// Only with inertia.
  const std::vector<Term>& long_waves() const { return long_waves_; }

 private:
  /// Sets the coefficients on all domains, and returns the sums of kernel::SchurWeight.
  std::array<double, 3> set_coefficients();
  void make_long_waves();
  void find_openings();

  Jacobian jacobian_;
  std::string field_;
  std::vector<std::string> eliminated_;
  QFunction mass_;
  std::vector<Term> short_waves_, long_waves_;  ///< [domain]
  /// The mass M of the first eliminated field.
  std::optional<Jacobian> inertia_;
  /// M⁻¹ B' 1: how that field answers a constant. It is zero but where it is free on the boundary, as at an outflow.
  /// There its energy holds the diffusion's field near zero.
  std::optional<Vector> openings_;
  std::optional<Size> version_;
  bool is_negative_ = false, has_inertia_ = false;
};

}  // namespace kiln::internal
