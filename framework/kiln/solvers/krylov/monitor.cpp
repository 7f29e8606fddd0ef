#include "kiln/solvers/krylov/monitor.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln {

std::string solvers::to_string(Preconditioner preconditioner) {
  constexpr const char* names[] = {"auto", "none", "jacobi", "multigrid", "direct"};
  return names[static_cast<int>(preconditioner)];
}

namespace internal {

using Reason = solvers::Ending::Reason;

bool runs_ahead(const Runtime& runtime) {
  return runtime.device().driver().has_own_memory && runtime.transport().only_queues();
}

bool Monitor::starts(double first_norm) {
  if (!std::isfinite(first_norm)) {
    end(Reason::not_finite);
  } else if (first_norm == 0) {
    ending_.reduction = 0;
    end(Reason::converged);
  } else if (stop_.max_iterations <= 0) {
    end(Reason::out_of_iterations);
  }
  return goes_on_;
}

void Monitor::step(double reduction) {
  runtime_.poll();
  ++ending_.iterations;
  ending_.reduction = reduction;
  if (!std::isfinite(reduction)) {
    end(Reason::not_finite);
  } else if (reduction <= target()) {
    end(Reason::converged);
  } else if (steps_allowed() <= 0) {
    end(Reason::out_of_iterations);
  }
  constexpr double quiet_seconds = 10;
  if (stop_.progress && (!goes_on_ || reduction <= last_logged_ / 100 || since_logged_.seconds() > quiet_seconds)) {
    runtime_.log().progress("  {} {:5}  residual {:.2e}", method_, ending_.iterations, reduction);
    last_logged_ = reduction;
    since_logged_ = {};
  }
}

void Monitor::end(Reason reason) {
  ending_.reason = reason;
  goes_on_ = false;
}

// Much further down, the squares in the recurrences would underflow.
double Monitor::target() const { return std::max(stop_.reduction, 1e-60); }

int Monitor::steps_left() const {
  constexpr int many = 1000;
  if (stop_.reduction == 0) return many;
  const double gained = -std::log(ending_.reduction), wanted = -std::log(target());
  const double guess = gained > 0 ? ending_.iterations * (wanted / gained - 1) : 2.0 * ending_.iterations;
  return static_cast<int>(std::min<double>(guess, many));
}

// The rate of a few steps says little about many more.
int Monitor::sure_steps(int most) const {
  return std::max(1, std::min({most, steps_left() / 2, ending_.iterations, steps_allowed()}));
}

std::string explain(const solvers::Ending& ending, double residual, const solvers::Options& options) {
  switch (ending.reason) {
    case Reason::not_finite:
      return "a NaN or an infinity appeared. Look for a division by zero, or a root or logarithm of a negative number, "
             "in the coefficients, sources, fixed values and first guess.";
    case Reason::indefinite:
      return "the operator or its preconditioner is not positive definite. Check the signs of the coefficients.";
    case Reason::out_of_iterations:
      return fmt::format(
          "the residual was still {:.2e} at the limit of {} linear iteration{}, and the tolerance is {:g}. Raise "
          "max_iterations or the tolerance{}.",
          residual, options.max_iterations, options.max_iterations == 1 ? "" : "s", options.tolerance,
          options.preconditioner >= solvers::Preconditioner::multigrid ? "" : ", or precondition with multigrid");
    default:
      return fmt::format(
          "the residual stopped falling at {:.2e}, and the tolerance is {:g}. Raise the tolerance, or check that the "
          "fixed values leave exactly one solution.",
          residual, options.tolerance);
  }
}

std::string failure(const solvers::Options& options, const std::string& reason) {
  std::string message = fmt::format("{} failed: {}", options.name, reason);
  message[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(message[0])));
  return message;
}

void check(const solvers::Options& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    throw InputError("The solver's tolerance must lie between 0 and 1, but is {}.", options.tolerance);
  }
  if (options.make_preconditioner && options.preconditioner != solvers::Preconditioner::automatic) {
    throw InputError("The solver was given a preconditioner of your own, and also asked for '{}'.",
                     to_string(options.preconditioner));
  }
  if (options.max_iterations < 1 || options.max_newton_iterations < 1) {
    throw InputError("The solver's max_iterations and max_newton_iterations must be at least 1, but are {} and {}.",
                     options.max_iterations, options.max_newton_iterations);
  }
}

}  // namespace internal
}  // namespace kiln
