#include "kiln/solvers/eigensolver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/kernel/loops/stepping.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/solvers/eigen/lobpcg.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/krylov/monitor.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::solvers {
namespace {

using internal::DirectSolver;
using internal::Lobpcg;

// The shift, the preconditioner and the progress are looked at after so many iterations.
constexpr int round_length = 10;
// Eigenvalues below this share of a random vector's Rayleigh quotient may be round-off.
constexpr double round_off = 1e-14;

// LOBPCG needs a definite operator. Where K is singular it gets K + shift M, which has the same modes. That serves for
// any null space, also for the loose parts and hinges that no list of rigid motions has.
class Search {
 public:
  Search(const Operator& f, const Operator& inertia, const Constraints& constraints, const Vector& u, int count,
         Options options)
      : f_(f),
        inertia_(inertia),
        constraints_(constraints),
        u_(u),
        count_(count),
        options_(std::move(options)),
        log_(u.runtime().log()),
        no_history_(f.space().vector("history")),
        mass_(mass_matrix()),
        is_choice_open_(options_.preconditioner == Preconditioner::automatic && !options_.make_preconditioner) {}

  Modes run() {
    set_up();
    const Vector random = random_vector(0);
    typical_value_ = energy(linear_->jacobian(), random) / energy(mass_, random);
    if (!(typical_value_ > 0 && std::isfinite(typical_value_))) fail_as_indefinite();
    if (!linear_->null_space().basis().empty() || is_known_indefinite()) set_up(first_shift());
    start_from_random_vectors();
    while (!take_round()) {
      random.runtime().poll();
      adapt();
    }
    return modes();
  }

 private:
  Jacobian mass_matrix() {
    inertia_.set_rate(1, no_history_);
    return inertia_.jacobian({.constraints = constraints_});
  }

  Vector random_vector(int seed) const {
    Vector values = like(u_, "eigensolver basis");
    copy(internal::random_vector(constraints_, seed), values);
    return values;
  }

  static double energy(const Jacobian& matrix, const Vector& x) {
    Vector image = like(x);
    matrix.apply(x, image);
    return dot(x, image);
  }

  // Well below the first positive value of a compact body.
  double first_shift() const {
    const Space& space = f_.space();
    return 0.01 * typical_value_ * std::pow(static_cast<double>(space.global_size()), -2.0 / space.dimension());
  }

  void set_up(double shift = 0) {
    const auto region = u_.runtime().time("preconditioner");
    shift_ = shift;
    Operator shifted = shift > 0 ? f_ + inertia_ : f_;
    if (shift > 0) {
      shifted.set_time(f_.state().clock.time);
      shifted.set_rate(shift, no_history_);
    }
    const Jacobian jacobian = shifted.jacobian(u_, {.constraints = constraints_});
    if (!jacobian.is_symmetric()) {
      fail("the stiffness is not symmetric, as when a load follows the deformation, so its modes need not be real.");
    }
    linear_.emplace(jacobian, options_, true).rebuild();
    // Jacobi is chosen where one solve costs less than the set-up of anything better, but this is many solves.
    if (is_choice_open_ && linear_->preconditioner().kind() == Preconditioner::jacobi &&
        f_.space().shared_nodes()->mesh && f_.space().global_size() > 1000) {
      options_.preconditioner = Preconditioner::multigrid;
      linear_.emplace(jacobian, options_, true).rebuild();
    }
    if (shift > 0 && is_known_indefinite()) fail_as_indefinite();
    rounds_ = rounds_since_best_ = 0;
    best_ = std::numeric_limits<double>::infinity();
  }

  // A good preconditioner would lead to the values nearest to zero, past one that is far below it.
  bool is_known_indefinite() {
    const Vector& inverse = linear_->preconditioner().inverse_diagonal();
    const double* entries = internal::in(inverse);
    const double negatives =
        internal::reduce(u_.runtime(), inverse.size(), kernel::CountUnphysical{entries, entries})[1];
    if (negatives > 0) return true;
    if (const std::optional<bool> is_definite = linear_->preconditioner().is_positive_definite()) return !*is_definite;
    constexpr int steps = 50;
    const auto relax = [&](const Vector& r, Vector& z) { multiply(inverse, r, z); };
    const auto [lowest, highest] =
        internal::lanczos<double>(linear_->jacobian(), relax, internal::random_vector(constraints_), steps);
    return lowest < -1e-6 * highest;
  }

  Lobpcg::Problem problem() { return {linear_->jacobian(), mass_, linear_->preconditioner().active()}; }

  void start_from_random_vectors() {
    const GlobalIndex free = f_.space().global_size() - constraints_.global_count();
    // The shift is judged by a value beyond the six of a body's rigid motions.
    const int size = std::max(count_ + std::max(3, count_ / 4), shift_ > 0 ? 8 : 0);
    std::vector<Vector> guesses;
    lobpcg_.reset();
    while (std::ssize(guesses) < std::min<GlobalIndex>(size, free)) {
      guesses.push_back(random_vector(static_cast<int>(guesses.size())));
    }
    if (!lobpcg_.emplace(std::move(guesses), count_).restart(problem())) fail_as_indefinite();
  }

  // Returns whether the modes are found.
  bool take_round() {
    const auto region = u_.runtime().time("eigensolver");
    const int allowed = std::min(round_length, options_.max_iterations - result_.linear_iterations);
    if (allowed <= 0) fail_to_converge("it reached solver.max_iterations");
    const std::optional<Lobpcg::Round> round = lobpcg_->iterate(problem(), options_.tolerance, allowed);
    if (!round && shift_ > 0) fail_as_indefinite();
    if (!round || (shift_ == 0 && lobpcg_->values().front() < round_off * typical_value_)) {
      set_up(first_shift());
      start_from_random_vectors();
      return false;
    }
    if (options_.progress) log_.progress("  LOBPCG {:4}  error {:.2e}", result_.linear_iterations, round->error);
    result_.linear_iterations += round->iterations;
    result_.residual = std::sqrt(round->error);
    last_error_ = round->last_error;
    ++rounds_;
    rounds_since_best_ = round->error < best_ / 2 ? 0 : rounds_since_best_ + 1;
    if (rounds_since_best_ == 0) best_ = round->error;
    if (round->error <= options_.tolerance) return !is_shift_too_large();
    constexpr double harmless = 1e-6;
    if (rounds_since_best_ < 5 || round->error > harmless) return false;
    log_.notice("{} stalls at an error of {:.1e}, above the tolerance of {:g}.", options_.name, round->error,
                options_.tolerance);
    return true;
  }

  // One above the values would crowd them together, and their errors are relative to it.
  bool is_shift_too_large() const { return shift_ > 0 && better_shift() < shift_ / 30; }

  double better_shift() const {
    const double highest = lobpcg_->values().back() - shift_, least = 100 * round_off * typical_value_;
    const bool are_all_rigid = highest < std::max(least, 1e-6 * shift_);
    return are_all_rigid ? shift_ : std::max(highest / 30, least);
  }

  void adapt() {
    if (rounds_ == 0) return;
    constexpr int rounds_before_direct = 15, most_idle_rounds = 30;
    if (is_shift_too_large()) {
      set_up(better_shift());
    } else if (rounds_ == rounds_before_direct && is_choice_open_ && DirectSolver::is_affordable(f_.space()) &&
               linear_->preconditioner().kind() != Preconditioner::direct) {
      log_.notice("iteration is slow on this problem, so a direct solver takes over as the preconditioner.");
      options_.preconditioner = Preconditioner::direct;
      set_up(shift_);
      if (is_known_indefinite()) set_up(first_shift());
    } else {
      if (rounds_since_best_ == most_idle_rounds) fail_to_converge("it stalled");
      return;
    }
    if (!lobpcg_->restart(problem())) fail_as_indefinite();
  }

  Modes modes() {
    Modes found{.result = result_, .method = "LOBPCG with " + linear_->preconditioner().name()};
    const Vector random = random_vector(0);
    for (int k = 0; k < count_; ++k) {
      const double shifted = lobpcg_->values()[k];
      if (shifted - shift_ < -round_off * typical_value_) fail_as_indefinite();
      found.values.push_back(std::max(shifted - shift_, 0.0));
      // Round-off must not choose the sign.
      Vector& shape = found.shapes.emplace_back(lobpcg_->vectors()[k].share());
      scale(std::copysign(std::sqrt(shifted), dot(shape, random)), shape);
    }
    return found;
  }

  [[noreturn]] void fail(const std::string& reason) const { throw SolveError(internal::failure(options_, reason)); }

  [[noreturn]] void fail_as_indefinite() const {
    fail("the stiffness has a negative eigenvalue, as past a buckling load, or the mass is not positive and finite.");
  }

  [[noreturn]] void fail_to_converge(const std::string& why) const {
    fail(fmt::format(
        "{} after {} iterations, with an error of {:.1e}. Very thin parts, large contrasts and nearly incompressible "
        "material can cause this. Try a larger solver.tolerance, or another preconditioner.",
        why, result_.linear_iterations, last_error_));
  }

  Operator f_, inertia_;
  Constraints constraints_;
  const Vector& u_;
  int count_;
  Options options_;
  Log log_;
  Vector no_history_;
  Jacobian mass_;
  bool is_choice_open_;
  std::optional<internal::LinearSolver> linear_;
  std::optional<Lobpcg> lobpcg_;
  double shift_ = 0, typical_value_ = 0, best_ = 0, last_error_ = 0;
  int rounds_ = 0, rounds_since_best_ = 0;  // Since the last set-up.
  Result result_;
};

}  // namespace

Modes lowest_modes(const Operator& f, const Operator& inertia, const Constraints& constraints, const Vector& u,
                   int count, const Options& options) {
  internal::check(options);
  if (inertia.space() != f.space() || constraints.space() != f.space()) {
    throw InputError("The operator, its inertia and the constraints must be on one space.");
  }
  if (!inertia.is_linear()) throw InputError("The inertia must be linear.");
  const GlobalIndex free = f.space().global_size() - constraints.global_count();
  if (count < 1 || count > free) {
    throw InputError("{} modes were asked for, but there are {} free unknowns.", count, internal::format_count(free));
  }
  return Search(f, inertia, constraints, u, count, options).run();
}

}  // namespace kiln::solvers
