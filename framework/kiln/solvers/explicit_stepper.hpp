#pragma once

#include <optional>
#include <tuple>

#include "kiln/operator/constraints.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln::solvers {

/// Advances M u'' + C u' + F(u, t) = 0, with diagonal M and C, by central differences in velocity form: second order,
/// one apply of F a step, and nothing that waits for the device. A run can be resumed from u, v = u' and the time.
/// Everything here is collective.
class ExplicitStepper {
 public:
  /// `mass` must be positive, and `damping` not negative. It sets the operator's time.
  ExplicitStepper(const Operator& f, const Constraints& constraints, Vector mass, std::optional<Vector> damping = {});

  /// The longest stable step, 2 / (the highest frequency) at this state, estimated to within a few percent from below.
  double stable_step(const Vector& u, double time = 0);

  /// From `time` to `end`. The last force is kept, and serves if the next step starts at `end` with u untouched; call
  /// forget() after changing F in between.
  void advance(Vector& u, Vector& v, double time, double end);
  void forget() { force_is_for_.reset(); }

  /// For a stiffness that changes: from now on a step that has become unstable is a SolveError. Each step then also
  /// advances a random disturbance, in which unstable modes show long before they do in u. That costs a second apply,
  /// and waits for the device.
  void watch_stability() { is_watched_ = true; }

  /// M u'' + C u' + F(u, t) at the fixed unknowns, which is what holds them, and zero elsewhere. Their acceleration is
  /// found from their values over a small part of `step`.
  void reactions(const Vector& u, const Vector& v, double time, double step, Vector& result);

 private:
  struct Disturbance {
    Jacobian stiffness;
    Vector inverse_mass, value, change, work;
  };

  void advance_disturbance(const Vector& u, double step);
  void add_force(Vector& u, double time);
  const double* damping_values() const;

  Operator f_;
  Constraints constraints_;
  Vector mass_, force_;
  std::optional<Vector> damping_;
  Array<Index> fixed_;
  bool is_watched_ = false;
  std::optional<Disturbance> disturbance_;
  std::optional<std::tuple<const double*, Size, double>> force_is_for_;  ///< u's values, its version and the time.
};

}  // namespace kiln::solvers
