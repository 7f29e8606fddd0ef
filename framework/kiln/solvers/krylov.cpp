#include "kiln/solvers/krylov.hpp"

#include <cmath>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/solvers/krylov/monitor.hpp"

namespace kiln::solvers {

namespace {

// Recurrences drift, so the iteration starts again from the true residual until that is small enough.
Result solve_with(Krylov& method, const LinearOperator& a, const LinearOperator& preconditioner, const Vector& b,
                  Vector& x, const Options& options) {
  internal::check(options);
  const auto region = x.runtime().time("krylov");
  Vector residual = like(b, "residual");
  const auto true_norm = [&] {
    a.apply(x, residual);
    axpby(1, b, -1, residual);
    return norm(residual);
  };
  const double first = true_norm();
  Result result{.residual = first == 0 ? 0.0 : 1.0};
  while (result.residual > options.tolerance) {
    const Stop stop{options.tolerance / result.residual, options.max_iterations - result.linear_iterations,
                    options.progress};
    Ending ending = method.iterate(a, preconditioner, residual, x, stop);
    result.linear_iterations += ending.iterations;
    const double before = std::exchange(result.residual, true_norm() / first);
    if (result.residual <= options.tolerance) break;
    if (!std::isfinite(result.residual)) ending.reason = Ending::Reason::not_finite;
    if (ending.reason != Ending::Reason::converged || result.residual >= before) {
      throw SolveError(internal::failure(options, internal::explain(ending, result.residual, options)));
    }
  }
  return result;
}

}  // namespace

Result cg(const LinearOperator& a, const LinearOperator& preconditioner, const Vector& b, Vector& x,
          const Options& options) {
  ConjugateGradients method(x.runtime(), x.size());
  return solve_with(method, a, preconditioner, b, x, options);
}

Result gmres(const LinearOperator& a, const LinearOperator& preconditioner, const Vector& b, Vector& x,
             const Options& options) {
  Gmres method;
  return solve_with(method, a, preconditioner, b, x, options);
}

}  // namespace kiln::solvers
