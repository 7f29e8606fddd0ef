#pragma once

#include <string>
#include <vector>

#include "kiln/operator/operator.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::solvers {

/// Solutions of K x = value M x.
struct Modes {
  /// Ascending, each as often as it is repeated. That of a rigid motion is zero, within the tolerance.
  std::vector<double> values;
  /// Orthonormal in M, and zero at fixed unknowns.
  std::vector<Vector> shapes;
  /// An iteration improves all shapes. The residual is relative, and in the preconditioner's norm.
  Result result;
  /// "LOBPCG with multigrid (degrees 2, 1; Jacobi smoothing)"
  std::string method;
};

/// The lowest modes of M u'' + F(u) = 0 about the state u. `inertia` is as for a SecondOrderStepper, and its rate is
/// set. K = dF/du must be symmetric, and have no negative eigenvalue; it may be singular. The options' tolerance is
/// about the relative error of a value, and its root that of a shape. Failure is a SolveError. Collective.
Modes lowest_modes(const Operator& f, const Operator& inertia, const Constraints& constraints, const Vector& u,
                   int count, const Options& options = {});

}  // namespace kiln::solvers
