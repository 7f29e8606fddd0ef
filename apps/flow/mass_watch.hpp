#pragma once

#include "problem.hpp"

namespace kiln::apps {

/// Watches for the splitting's own error. The pressure's boundary values lag behind, so if viscosity spreads across the
/// flow within a step, the velocity is not free of divergence. Everything here is collective.
class MassWatch {
 public:
  explicit MassWatch(const FlowProblem& problem);

  /// Warns, once, if the divergence amounts to a visible part of the flow. A first state need not be free of it.
  /// Velocities whose norm is under `noise` do not count.
  void look(const Vector& u, double time, double noise);

 private:
  Log log_;
  int dimension_;
  QFunction function_;
  Operator weigh_;
  Vector parts_;
  /// The greatest integral of the speed so far, which outlasts a moment of rest.
  double flow_ = 0;
  bool has_warned_ = false;
};

}  // namespace kiln::apps
