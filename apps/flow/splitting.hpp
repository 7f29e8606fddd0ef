// Time steps by splitting, with velocity and pressure of one degree (Karniadakis, Israeli and Orszag, 1991). With the
// rate u' = shift u + history, where the history also holds the extrapolated advection and force, a step solves
//
//   div (history + grad p) = 0                                for the pressure, and then
//   shift u + history + grad p - viscosity div grad u = 0     for the velocity.
//
// Quadrature is at the nodes, so the mass matrix is diagonal. Only advection has more points. All is collective.
#pragma once

#include <optional>
#include <vector>

#include "pressure.hpp"
#include "problem.hpp"
#include "transport.hpp"

namespace kiln::apps {

class Splitting {
 public:
  explicit Splitting(FlowProblem& problem);

  /// Takes the problem's state as its own.
  void load();
  /// Finds the pressure that goes with the first velocity.
  solvers::Result begin(double first_length);
  /// Moves the problem's state on.
  solvers::Result advance(double time, double length);

  /// Zero before the first step.
  double last_length() const { return steps_.last_length(); }
  double last_ratio() const { return steps_.last_ratio(); }
  int order() const { return steps_.order(); }
  const Vector& velocity() const { return u_; }
  /// The velocity, and the temperature if there is one.
  std::vector<const Transport*> transported() const;
  /// The norm of changes in a field that may be nothing but the solves' errors, as in water at rest under gravity.
  double noise(const Transport& field) const { return 1e-6 * last_length() * norm(field.levels().history); }
  /// Of the equations of all fields, for reactions.
  void residual(Vector& all) const;
  void keep_in(Model& model) const;
  void log_methods() const;

 private:
  void store();

  FlowProblem& problem_;
  InflowBalance balance_;
  Vector u_, p_;
  std::optional<Vector> t_;
  solvers::Multistep steps_;
  Transport momentum_;
  std::optional<Transport> heat_;
  Pressure pressure_;
  /// What the pressure pushes on the faces that hold the fluid, which the momentum's own residual lacks.
  std::optional<Operator> push_;
};

}  // namespace kiln::apps
