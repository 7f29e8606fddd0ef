#pragma once

#include "kiln/space/magnitudes.hpp"
#include "problem.hpp"

namespace kiln::apps {

/// Measures a flow's CFL number: the step times the sum over an element's directions of the speed over the nodes' least
/// spacing. Everything here is collective.
class CflGauge {
 public:
  explicit CflGauge(const FlowProblem& problem);

  /// For a step of length 1.
  double measure(const Vector& u);

 private:
  /// In the reference element.
  double spacing_;
  Operator weighted_speed_;
  Vector inverse_mass_, speeds_;
  MagnitudeGauge gauge_;
};

}  // namespace kiln::apps
