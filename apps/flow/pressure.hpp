#pragma once

#include <optional>
#include <string>

#include "kiln/solvers/multistep.hpp"
#include "kiln/solvers/step_solver.hpp"
#include "problem.hpp"

namespace kiln::apps {

/// The pressure's Poisson equation in a step of the splitting. Everything here is collective.
class Pressure {
 public:
  Pressure(const FlowProblem& problem, const Vector& p, const solvers::Multistep::Unknown& velocity);

  /// The velocity must have the step's fixed values. Without an outflow, the result's mean is 0.
  solvers::Result solve(const solvers::Multistep::Step& step);
  /// The same with no earlier pressure to start from.
  solvers::Result solve_first(const solvers::Multistep::Step& step);

  Carried carried() const { return solver_.carried(); }
  std::string method() const { return solver_.method(); }

 private:
  struct Outflow {
    QFunction function;
    Vector areas, weighted;
    Operator weigh;
    VectorLoop<void(const Vector&, const Vector&, Vector&)> impose;
  };
  struct Closed {
    Vector shares;  ///< Of the volume.
    VectorLoop<void(double, Vector&)> subtract;
  };

  Vector p_;
  QFunction at_walls_;
  solvers::StepSolver solver_;
  std::optional<Outflow> outflow_;
  std::optional<Closed> closed_;
};

}  // namespace kiln::apps
