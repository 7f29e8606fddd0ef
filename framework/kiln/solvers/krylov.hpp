// Krylov methods for any linear operator. To solve with an Operator and its Constraints, see solver.hpp.
#pragma once

#include <optional>
#include <vector>

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/solvers/jacobi.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::internal {
class LinearSolver;
}

namespace kiln::solvers {

/// Solves A x = b from the guess in x, for a symmetric positive A and preconditioner. Of the options it reads the
/// tolerance, max_iterations, name and progress. It throws a SolveError if the true residual stays too large.
/// Collective.
Result cg(const LinearOperator& a, const LinearOperator& preconditioner, const Vector& b, Vector& x,
          const Options& options = {});

/// The same for any A.
Result gmres(const LinearOperator& a, const LinearOperator& preconditioner, const Vector& b, Vector& x,
             const Options& options = {});

/// When an iteration ends.
struct Stop {
  /// Of the residual's norm. With 0, it ends only when nothing is left to gain.
  double reduction = 0;
  int max_iterations = 100;
  bool progress = false;
};

/// How an iteration ended.
struct Ending {
  enum class Reason { converged, out_of_iterations, not_finite, indefinite, stagnated };

  Reason reason = Reason::converged;
  int iterations = 0;
  /// As the method's own recurrence has it.
  double reduction = 1;
};

/// An iteration with its work vectors, for many solves of one size. One GPU, or several with NCCL, run several steps
/// between looks from the host, so the operator and the preconditioner may be applied a few times after the last step.
class Krylov {
 public:
  virtual ~Krylov() = default;

  /// Adds the solution of A e = residual to x, and uses up the residual. Failure is told, not thrown. Collective.
  virtual Ending iterate(const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual, Vector& x,
                         const Stop& stop) = 0;
};

/// With a Jacobi preconditioner, a step is the operator and three fused loops. With any other it is flexible, so that
/// the preconditioner may work in single precision.
class ConjugateGradients : public Krylov {
 public:
  ConjugateGradients(const Runtime& runtime, Size local_size);

  Ending iterate(const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual, Vector& x,
                 const Stop& stop) override;

 private:
  friend class internal::LinearSolver;
  class Run;
  Vector direction_, product_, preconditioned_;
  Array<double> scalars_;
};

/// Flexible, preconditioned from the right, and restarted. It takes two more vectors for each step up to the restart.
class Gmres : public Krylov {
 public:
  explicit Gmres(int restart = 40) : restart_(restart) {}

  Ending iterate(const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual, Vector& x,
                 const Stop& stop) override;

 private:
  class Run;
  int restart_;
  std::vector<Vector> basis_, directions_;
  Array<double> columns_;
};

}  // namespace kiln::solvers
