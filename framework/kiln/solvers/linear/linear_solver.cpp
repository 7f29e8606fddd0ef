#include "kiln/solvers/linear/linear_solver.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kiln/kernel/loops/krylov.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/krylov/orthogonalize.hpp"
#include "kiln/solvers/krylov/spectrum.hpp"
#include "kiln/solvers/linear/null_space.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::internal {

using solvers::Ending;
using solvers::Preconditioner;

namespace {

// Not for a problem so small that compiling the levels is most of the work, nor for one that is well conditioned as it
// is, such as a short time step.
bool multigrid_pays(const Jacobian& jacobian, const solvers::Jacobi& jacobi) {
  constexpr GlobalIndex small = 3000;
  const Space& space = jacobian.space();
  if (!space.shared_nodes()->mesh) return false;
  // A run that fills the cache for a GPU stands in for a larger one.
  if (!space.runtime().options().also_compile_for.empty()) return true;
  if (space.global_size() <= small) return false;
  // In these steps the lowest estimate for a stiffness matrix falls to about 1/300 of the highest.
  constexpr int steps = 20;
  const Spectrum spectrum = estimate_spectrum<double>(
      jacobian, [&](const Vector& r, Vector& z) { jacobi.apply(r, z); }, noise(*jacobian.constraints()), steps);
  return spectrum.highest > 50 * spectrum.lowest;
}

}  // namespace

LinearSolver::LinearSolver(Jacobian jacobian, const solvers::Options& options)
    : jacobian_(std::move(jacobian)),
      runtime_(jacobian_.space().runtime()),
      wanted_(options.preconditioner),
      smoother_(options.smoother),
      cg_(runtime_, jacobian_.space().size()) {}

bool LinearSolver::update(bool forgets) {
  if (version_ == jacobian_.version() && !(forgets && fell_back_)) return false;
  const auto region = runtime_.time("preconditioner");
  const bool is_fresh =
      !version_ || forgets || (runtime_.options().reproducible && uses_multigrid_ && multigrid_->is_due_for_rebuild());
  Vector diagonal = jacobian_.diagonal();
  jacobian_.constraints()->fill(diagonal);
  jacobi_ = solvers::Jacobi(std::move(diagonal));
  uses_cg_ = jacobian_.is_symmetric();
  // The null vectors of a nonsymmetric Jacobian say nothing of which loads it can bear.
  null_space_.clear();
  if (uses_cg_ && (is_fresh || was_singular_)) null_space_ = find_null_space(jacobian_, *jacobi_.inverse());
  if (is_fresh) {
    was_singular_ = !null_space_.empty();
    choose_preconditioner();
  } else if (uses_multigrid_) {
    multigrid_->update();
  }
  version_ = jacobian_.version();
  return is_fresh;
}

void LinearSolver::choose_preconditioner() {
  const bool is_automatic = wanted_ == Preconditioner::automatic;
  fell_back_ = false;
  uses_multigrid_ = is_automatic ? multigrid_pays(jacobian_, jacobi_) : wanted_ == Preconditioner::multigrid;
  if (!uses_multigrid_) return;
  if (!multigrid_) multigrid_.emplace(jacobian_, smoother_);
  multigrid_->rebuild();
  if (is_automatic && !uses_cg_ && !multigrid_->contracts()) give_up_multigrid();
}

void LinearSolver::give_up_multigrid() {
  uses_multigrid_ = false;
  if (!std::exchange(has_warned_, true)) {
    runtime_.log().notice("multigrid does not converge for this operator, so the preconditioner is Jacobi.");
  }
}

Ending LinearSolver::solve(Vector& residual, Vector& x, const solvers::Stop& stop) {
  const solvers::Jacobi none;
  const LinearOperator& diagonal = wanted_ == Preconditioner::none ? none : jacobi_;
  solvers::Krylov& krylov = uses_cg_ ? static_cast<solvers::Krylov&>(cg_) : gmres_;
  const std::vector<double> null_parts = dots<double>(null_space_, x);
  const auto region = runtime_.time("krylov");
  const Ending ending = krylov.iterate(jacobian_, uses_multigrid_ ? *multigrid_ : diagonal, residual, x, stop);
  orthogonalize<double>(null_space_, x);
  add_combination<double>(1, null_parts, null_space_, x);
  return ending;
}

void LinearSolver::warm_up(Vector& residual) {
  Vector discarded = jacobian_.space().vector("warm-up");
  solve(residual, discarded, {.max_iterations = 2});
}

bool LinearSolver::falls_back(const Ending& ending) {
  // Single precision can overflow where double precision does not.
  const bool broke_down = ending.reason == Ending::Reason::stagnated || ending.reason == Ending::Reason::not_finite;
  if (ending.reason == Ending::Reason::indefinite) {
    uses_cg_ = false;
  } else if (broke_down && uses_multigrid_ && wanted_ == Preconditioner::automatic) {
    give_up_multigrid();
  } else {
    return false;
  }
  return fell_back_ = true;
}

double LinearSolver::remove_imbalance(Vector& residual) const {
  const std::vector<double> parts = orthogonalize<double>(null_space_, residual);
  return std::sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0));
}

double LinearSolver::round_off(const Vector& u) const {
  const kernel::ScaledSquares squares{in(*jacobi_.inverse()), in(u)};
  return std::numeric_limits<double>::epsilon() * std::sqrt(reduce(runtime_, u.size(), squares)[0]);
}

Preconditioner LinearSolver::preconditioner() const {
  if (uses_multigrid_) return Preconditioner::multigrid;
  return wanted_ == Preconditioner::none ? wanted_ : Preconditioner::jacobi;
}

std::string LinearSolver::method() const {
  const std::string name = uses_cg_ ? "CG" : "GMRES";
  if (uses_multigrid_) return fmt::format("{} with multigrid ({})", name, multigrid_->description());
  return name + (wanted_ == Preconditioner::none ? " with no preconditioner" : " with Jacobi");
}

}  // namespace kiln::internal
