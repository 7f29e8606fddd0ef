#pragma once

#include <optional>
#include <string>

#include "kiln/space/magnitudes.hpp"
#include "problem.hpp"

namespace kiln::apps {

/// Measures a flow's CFL number, and watches for the instability that a large one brings. The number is the step times
/// the sum over an element's directions of the speed over the nodes' least spacing. Everything here is collective.
class CflWatch {
 public:
  explicit CflWatch(const FlowProblem& problem);

  /// The CFL number of a step of length 1.
  double measure(const Vector& u);
  /// Takes note of a step of this length from the state that was measured last. It warns of one that is likely to be
  /// unstable, and throws a SolveError once the flow runs away.
  void judge(double time, double length);

  double greatest() const { return greatest_; }
  /// Why a solve may have failed, if the steps are too long.
  std::optional<std::string> instability() const;

 private:
  struct Look {
    double time, cfl, speed;
  };

  Log log_;
  /// The nodes' least spacing in the reference element.
  double spacing_;
  /// The least of viscosity and diffusivity, or 0 if that is not known.
  double damping_;
  Operator weighted_speed_;
  Vector inverse_mass_, speeds_;
  MagnitudeGauge of_scalars_, of_vectors_;
  double rate_ = 0, speed_ = 0, greatest_ = 0;
  /// The first look in a row at which the steps were too long, and the last look of all.
  std::optional<Look> first_risky_, last_;
  bool has_warned_ = false;
};

}  // namespace kiln::apps
