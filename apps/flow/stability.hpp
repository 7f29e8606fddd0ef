#pragma once

#include <optional>
#include <string>
#include <vector>

#include "splitting.hpp"

namespace kiln::apps {

/// Watches for steps that are too long. The CFL number cannot tell: diffusion may make a large one stable, and a stiff
/// force a small one unstable. But an instability turns round within a few steps, which shows in the second differences
/// of the fields. Everything here is collective.
class StabilityWatch {
 public:
  StabilityWatch(const FlowProblem& problem, const Splitting& scheme);

  /// Takes note of a step's CFL number. One that is not finite is a SolveError.
  void note(double time, double cfl);
  /// Warns once of fields that the steps do not follow, and throws a SolveError when one runs away.
  void look(double time, bool is_last);

  double greatest_cfl() const { return greatest_; }
  /// Why a step may have failed, if the steps look too long.
  std::optional<std::string> instability() const;

 private:
  struct Moment {
    double time = 0, cfl = 0;
  };
  struct Record {
    /// The field's greatest size at a look that found nothing wrong.
    double size = 0;
    int bad_looks = 0;
  };

  Log log_;
  const Splitting& scheme_;
  std::string advice_;
  VectorLoop<std::array<double, 3>(double, double, const Vector&, const Vector&, const Vector&)> differences_;
  std::vector<Record> records_;  ///< [transported field]
  /// The latest note, and that at the last look that found nothing wrong.
  std::optional<Moment> latest_, last_sound_;
  double greatest_ = 0;
  bool has_warned_ = false;
};

}  // namespace kiln::apps
