#pragma once

#include <functional>
#include <memory>
#include <string>

namespace kiln {
class Jacobian;
}

namespace kiln::solvers {

class PreconditionerBase;

enum class Preconditioner { automatic, none, jacobi, multigrid, direct };

/// What multigrid's Chebyshev polynomials are built on.
enum class Smoother { automatic, jacobi, schwarz };

struct Options {
  Preconditioner preconditioner = Preconditioner::automatic;
  /// For the 2-norm of the residual over the free unknowns, relative to the first guess's with the fixed values in
  /// place. The error of each component must also be under 100 times this share of its size, or 1e-6 if that is more.
  double tolerance = 1e-10;
  /// For each linear solve.
  int max_iterations = 10000;
  /// For each load step.
  int max_newton_iterations = 25;
  Smoother smoother = Smoother::automatic;
  /// Stands for the solve in messages.
  std::string name = "the solve";
  /// Whether to log progress lines.
  bool progress = true;
  /// Makes a preconditioner of your own for the solver's Jacobian, which has the constraints. `preconditioner` must
  /// then be left automatic.
  std::function<std::unique_ptr<PreconditionerBase>(const Jacobian&)> make_preconditioner = {};
  /// Internal: F rises with u, but its slope may jump by any factor, as that of an enthalpy does.
  bool has_kinks = false;
  /// Internal: how often multigrid goes through its algebraic levels in one cycle.
  int coarse_cycles = 1;
};

struct Result {
  int linear_iterations = 0;
  /// A linear problem takes none.
  int newton_iterations = 0;
  /// Relative, and recomputed from the solution. For several solves, the largest.
  double residual = 0;

  Result& operator+=(const Result& other) {
    linear_iterations += other.linear_iterations;
    newton_iterations += other.newton_iterations;
    if (other.residual > residual) residual = other.residual;
    return *this;
  }
};

/// "auto", "none", "jacobi", "multigrid" or "direct"
std::string to_string(Preconditioner preconditioner);

}  // namespace kiln::solvers
