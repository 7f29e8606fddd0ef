#pragma once

#include <optional>
#include <string>

#include "kiln/operator/interpolation.hpp"
#include "kiln/solvers/multistep.hpp"
#include "kiln/solvers/step_solver.hpp"
#include "problem.hpp"

namespace kiln::apps {

/// The deck's options for one of a step's solves, whose tolerance has this key and default.
solvers::StepSolverOptions step_solver_options(const Job& job, const std::string& key, double usual_tolerance);

/// A field that the flow carries and that diffuses: the velocity or the temperature. Everything here is collective.
class Transport {
 public:
  /// Adds the problem's field of this name to the steps, with `values` as its vector.
  Transport(const FlowProblem& problem, const std::string& name, const Vector& values, solvers::Multistep& steps,
            const Operator& explicit_terms, const Operator& implicit_terms);

  solvers::Multistep::Unknown& levels() const { return levels_; }
  const Space& space() const { return fixed_.space(); }

  /// Damps the polynomials of the highest degree, if the deck has a filter.
  void filter(double time);
  void impose(double time) { fixed_.impose(levels_.u, time); }
  /// The implicit part of a step.
  solvers::Result solve(const solvers::Multistep::Step& step);

  /// With the rate of the last step.
  Vector residual() const;
  std::string method() const { return solver_.method(); }

 private:
  struct Filter {
    double weight;
    Interpolation down, up;
    Vector lower;
  };

  Constraints fixed_;
  solvers::Multistep::Unknown& levels_;
  Operator implicit_terms_;
  solvers::StepSolver solver_;
  std::optional<Filter> filter_;
};

}  // namespace kiln::apps
