#include "kiln/solvers/linear/linear_solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "kiln/kernel/loops/krylov.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/solvers/krylov/orthogonalize.hpp"

namespace kiln::internal {

using solvers::Ending;

LinearSolver::LinearSolver(Jacobian jacobian, const solvers::Options& options, bool is_linear)
    : jacobian_(std::move(jacobian)),
      runtime_(jacobian_.space().runtime()),
      preconditioner_(jacobian_, options, null_space_, is_linear),
      cg_(runtime_, jacobian_.space().size()),
      // Saddle points lose much at a restart.
      gmres_(jacobian_.space().has_fields() ? solvers::Gmres(80) : solvers::Gmres()) {}

void LinearSolver::rebuild() {
  // At degree 1, multigrid assembles its matrix from the tangents that gave the diagonal.
  std::optional<TangentReuse> reuse;
  if (preconditioner_.may_use_multigrid() && jacobian_.space().degree() == 1) reuse.emplace(jacobian_.terms());
  null_space_.rebuild(jacobian_, preconditioner_.update_diagonal(true));
  choose_krylov();
  fell_back_ = false;
  preconditioner_.rebuild();
  version_ = jacobian_.version();
}

void LinearSolver::update() {
  const bool fits = preconditioner_.still_fits();
  null_space_.update(jacobian_, fits ? preconditioner_.inverse_diagonal() : preconditioner_.update_diagonal(false));
  // GMRES serves whether or not the Jacobian is symmetric, which takes a pass over all points to find out.
  if (!fits || krylov_ != &gmres_) choose_krylov();
  if (!fits) preconditioner_.update();
  version_ = jacobian_.version();
}

void LinearSolver::choose_krylov() {
  const bool suits_cg = !jacobian_.space().has_fields() && jacobian_.is_symmetric();
  krylov_ = suits_cg ? static_cast<solvers::Krylov*>(&cg_) : &gmres_;
}

void LinearSolver::fix_norm() {
  if (jacobian_.space().has_fields()) scales_.emplace(preconditioner_.inverse_diagonal());
}

double LinearSolver::norm_of(const Vector& residual) const {
  if (!scales_) return norm(residual);
  return std::sqrt(reduce(runtime_, residual.size(), kernel::ScaledSquares{in(scales_->inverses), in(residual)})[0]);
}

Ending LinearSolver::iterate(Vector& residual, Vector& x, const solvers::Stop& stop) {
  if (!scales_) return krylov_->iterate(jacobian_, preconditioner_.active(), residual, x, stop);
  multiply(scales_->factors, residual, residual);
  return krylov_->iterate(ScaledOperator(&scales_->factors, jacobian_, nullptr),
                          ScaledOperator(nullptr, preconditioner_.active(), &scales_->inverses), residual, x, stop);
}

Ending LinearSolver::solve(Vector& residual, Vector& x, const solvers::Stop& stop) {
  const std::vector<double> null_parts = dots<double>(null_space_.duals(), x);
  const auto region = runtime_.time("krylov");
  solvers::Stop patient = stop;
  patient.max_iterations = std::min(stop.max_iterations, preconditioner_.patience().value_or(stop.max_iterations));
  Ending ending = iterate(residual, x, patient);
  if (ending.reason == Ending::Reason::out_of_iterations && patient.max_iterations < stop.max_iterations) {
    ending.reason = Ending::Reason::stagnated;
  }
  add_combination<double>(-1, dots<double>(null_space_.duals(), x), null_space_.basis(), x);
  add_combination<double>(1, null_parts, null_space_.basis(), x);
  return ending;
}

void LinearSolver::warm_up(Vector& residual) {
  Vector discarded = jacobian_.space().vector("warm-up");
  // A device with a queue records its work in the second iteration.
  solve(residual, discarded, {.max_iterations = runtime_.device().driver().has_own_memory ? 2 : 1});
}

bool LinearSolver::falls_back(const Ending& ending) {
  // Single precision can overflow where double precision does not.
  const bool broke_down = ending.reason == Ending::Reason::stagnated || ending.reason == Ending::Reason::not_finite;
  if (ending.reason == Ending::Reason::indefinite) {
    krylov_ = &gmres_;
  } else if (ending.reason == Ending::Reason::stagnated && preconditioner_.turn_direct()) {
    choose_krylov();
  } else if (!broke_down || !preconditioner_.fall_back()) {
    return false;
  }
  return fell_back_ = true;
}

double LinearSolver::remove_imbalance(Vector& residual) const {
  const std::vector<double> parts = dots<double>(null_space_.basis(), residual);
  add_combination<double>(-1, parts, null_space_.duals(), residual);
  return std::sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0));
}

double LinearSolver::round_off(const Vector& u) const {
  // Scaled, the diagonal is the inverse of the factors.
  const kernel::ScaledSquares squares{in(scales_ ? scales_->factors : preconditioner_.inverse_diagonal()), in(u)};
  return std::numeric_limits<double>::epsilon() * std::sqrt(reduce(runtime_, u.size(), squares)[0]);
}

std::string LinearSolver::method() const {
  return fmt::format("{} with {}", krylov_ == &cg_ ? "CG" : "GMRES", preconditioner_.name());
}

}  // namespace kiln::internal
