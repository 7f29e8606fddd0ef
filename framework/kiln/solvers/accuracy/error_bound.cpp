#include "kiln/solvers/accuracy/error_bound.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {
namespace {

using solvers::Preconditioner;

constexpr double infinity = std::numeric_limits<double>::infinity(), epsilon = std::numeric_limits<double>::epsilon();

/// How many times a value is above what any mesh or problem has, and at least 1.
double beyond(double value, double ordinary) { return std::max(1.0, value / ordinary); }

double squared(double value) { return value * value; }

}  // namespace

ErrorBound::ErrorBound(const Space& space, bool may_bend, MagnitudeGauge& gauge)
    : space_(space), may_bend_(may_bend), proportions_(space), gauge_(gauge) {}

void ErrorBound::survey_diagonal(LinearSolver& linear) {
  if (surveyed_version_ == linear.version()) return;
  surveyed_version_ = linear.version();
  const Vector& inverse = linear.preconditioner().inverse_diagonal();
  diagonal_ = gauge_.largest_inverse(inverse);
  const Magnitudes largest = gauge_.largest(inverse);
  contrast_ = 1;
  for (std::size_t c = 0; c < largest.size(); ++c) contrast_ = std::max(contrast_, largest[c] * diagonal_[c]);
  const double zeros = reduce(space_.runtime(), inverse.size(), kernel::CountZeros{in(inverse)})[0];
  if (zeros > static_cast<double>(linear.jacobian().constraints()->global_count())) contrast_ = infinity;
}

double ErrorBound::bending(double ordinary_slenderness) const {
  return may_bend_ ? squared(beyond(proportions_.slenderness, ordinary_slenderness)) : 1;
}

// Rounding a stiff part's tangent gives its rotations some energy, which must stay below that of bending the rest.
bool ErrorBound::is_jacobian_sound() const {
  return !may_bend_ || !std::isfinite(contrast_) || epsilon * contrast_ * bending(1) < 0.1;
}

// The condition number of a Laplacian is the square of the resolution, and bending multiplies it by that of the
// slenderness. A stiff part on a soft one is a lever, so there small contrasts count too. CG's iterations go as the
// root.
double ErrorBound::jacobi_factor(const LinearSolver& linear, int iterations) const {
  const double by_shape = squared(proportions_.resolution) * bending(4) * beyond(contrast_, may_bend_ ? 10 : 1e3);
  return std::max({by_shape, squared(iterations) / 10, 10 / linear.null_space().least_restraint()});
}

// Its smoothers miss the soft modes of flat elements, its coarse levels lock in bending, and single precision loses
// sight of what is very weakly held.
double ErrorBound::multigrid_factor(const LinearSolver& linear, int iterations) const {
  return 10 * squared(beyond(iterations, 25)) * squared(beyond(proportions_.aspect, 10)) * bending(8) *
         beyond(contrast_, 1e4) * beyond(1 / linear.null_space().least_restraint(), 1e6);
}

double ErrorBound::excess(LinearSolver& linear, const Vector& residual, const Magnitudes& allowed, int iterations) {
  survey_diagonal(linear);
  const PreconditionerChoice& preconditioner = linear.preconditioner();
  auto [estimate, preconditioned] = linear.spare_vectors();
  multiply(preconditioner.inverse_diagonal(), residual, estimate);
  const double by_diagonal = internal::excess(gauge_.largest(estimate), allowed);
  const double by_jacobi = std::isfinite(contrast_) ? by_diagonal * jacobi_factor(linear, iterations) : infinity;
  const bool is_direct = preconditioner.kind() == Preconditioner::direct;
  // Past this condition number multigrid's coarse levels may drop the softest modes altogether.
  constexpr double most_for_multigrid = 1e10;
  const bool is_sound_multigrid = preconditioner.kind() == Preconditioner::multigrid &&
                                  (!std::isfinite(contrast_) || jacobi_factor(linear, 0) < most_for_multigrid);
  if (by_jacobi <= 1 || !(is_direct || is_sound_multigrid)) return by_jacobi;

  // A unit length keeps single precision in range.
  const double length = norm(residual);
  if (length == 0) return 0;
  axpby(1 / length, residual, 0, estimate);
  preconditioner.active().apply(estimate, preconditioned);
  const double by_cycle = std::max(by_diagonal, length * internal::excess(gauge_.largest(preconditioned), allowed));
  // Rounding the matrix can stiffen the softest modes of its factors too.
  const double direct_factor = std::isfinite(contrast_) ? 1e3 * beyond(jacobi_factor(linear, 0), 1 / epsilon) : 1e3;
  return std::min(by_jacobi, by_cycle * (is_direct ? direct_factor : multigrid_factor(linear, iterations)));
}

}  // namespace kiln::internal
