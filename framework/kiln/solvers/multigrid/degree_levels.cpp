#include "kiln/solvers/multigrid/degree_levels.hpp"

#include <utility>

#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/multigrid/schwarz.hpp"

namespace kiln::internal {

namespace {

struct Polynomial {
  int degree;
  double share;  ///< Of the highest eigenvalue, down to which it smooths.
};

// Where Schwarz's models fit, as on a box, the highest eigenvalue is below 2 and little smoothing is needed.
Polynomial polynomial_for(bool uses_schwarz, double highest) {
  if (!uses_schwarz) return {4, 0.04};
  return highest < 2.3 ? Polynomial{2, 0.17} : Polynomial{5, 0.015};
}

/// A smoother gives fixed unknowns no weight, so it can do without the launch that zeroes their rows.
class WithFixedRows : public FloatLinearOperator {
 public:
  explicit WithFixedRows(Jacobian jacobian) : jacobian_(std::move(jacobian)) {}
  void apply_add(const FloatVector& x, FloatVector& y) const override { jacobian_.add_all_rows(x, y); }

 private:
  Jacobian jacobian_;
};

bool differs(float most, const float* weights, const FloatVector& earlier, const FloatVector& now) {
  return reduce(now.runtime(), now.size(), kernel::CountDifferences{most, weights, in(earlier), in(now)})[0] > 0;
}

}  // namespace

Constraints constraints_of(const Jacobian& jacobian) {
  return jacobian.constraints() ? *jacobian.constraints() : Constraints(jacobian.space());
}

AssembledLevel::AssembledLevel(Jacobian jacobian, int cycles) : jacobian_(std::move(jacobian)), cycles_(cycles) {}

void AssembledLevel::rebuild() {
  const auto region = jacobian_.space().runtime().time("coarse");
  solver_.emplace(coarse_solver(jacobian_, cycles_));
}

bool AssembledLevel::has_drifted() {
  if (last_near_version_ == jacobian_.version()) return false;
  const Vector now = jacobian_.diagonal();
  // On a GPU a rebuild costs as much as a solve or more, and a stale level only some iterations in each.
  const auto [small, large] = now.runtime().device().is_gpu() ? std::pair(1.9, 8.0) : std::pair(1.5, 3.0);
  const auto [changed, much_changed, all] =
      reduce(now.runtime(), now.size(), kernel::CountChanges{small, large, in(solver_->diagonal), in(now)});
  if (changed > all / 2 || much_changed > 0) return true;
  last_near_version_ = jacobian_.version();
  return false;
}

MatrixFreeLevel::MatrixFreeLevel(const Jacobian& jacobian, bool wants_schwarz, Coarser coarser)
    : SmoothedLevel(jacobian.space().runtime(), jacobian.space().size(), std::make_shared<Jacobian>(jacobian),
                    std::move(coarser)),
      jacobian_(jacobian),
      uses_schwarz_(wants_schwarz && Schwarz::suits(jacobian.space())),
      lanczos_start_(random_vector(constraints_of(jacobian))),
      inverse_diagonal_(like(lanczos_start_, "multigrid diagonal")) {}

void MatrixFreeLevel::update_relaxation(bool rebuilds, const Vector* inverse) {
  if (uses_schwarz_ && !rebuilds) return;
  std::optional<Vector> own;
  if (inverse == nullptr) inverse = &own.emplace(inverse_diagonal());
  copy(*inverse, inverse_diagonal_);
  if (uses_schwarz_) schwarz_ = std::make_shared<Schwarz>(jacobian_, *inverse);
}

bool MatrixFreeLevel::fit_polynomial(bool rebuilds, bool remembers) {
  response_.reset();
  if (remembers) response_ = response();
  std::optional<FloatVector> relaxed;
  if (remembers && !uses_schwarz_) {
    multiply(inverse_diagonal_, *response_, relaxed.emplace(like(*response_, "multigrid response")));
    // A coefficient that changes smoothly scales a row and its diagonal alike, which leaves the eigenvalues.
    if (!rebuilds && fitted_response_ && !differs(0.05F, nullptr, *fitted_response_, *relaxed)) return false;
  }
  fitted_response_ = std::move(relaxed);

  const auto region = lanczos_start_.runtime().time("eigenvalues");
  Chebyshev smoother;
  // Across a rotating link Schwarz may see a fixed component as a free one.
  if (!jacobian_.space().turns()) smoother.loose_a = std::make_shared<WithFixedRows>(jacobian_);
  if (uses_schwarz_) {
    smoother.approximate_inverse = schwarz_;
  } else {
    smoother.inverse_diagonal = inverse_diagonal_.share();
  }
  const auto relax = [&](const FloatVector& r, FloatVector& z) {
    if (!uses_schwarz_) return multiply(*smoother.inverse_diagonal, r, z);
    z.zero();
    schwarz_->add(1, r, z);
  };
  constexpr int lanczos_steps = 16;
  constexpr double margin = 1.1;
  const double highest = lanczos<float>(jacobian_, relax, lanczos_start_, lanczos_steps).highest;
  const auto [degree, share] = polynomial_for(uses_schwarz_, highest);
  smoother.degree = degree;
  // With no positive eigenvalue there is nothing to smooth, or the Krylov method will find the operator at fault.
  smoother.highest = highest > 0 ? margin * highest : 1;
  smoother.lowest = share * smoother.highest;
  set_smoother(std::move(smoother));
  return true;
}

bool MatrixFreeLevel::has_changed() {
  // The smoother's interval has a margin of a tenth, and the largest row is a cautious measure.
  if (response_ && differs(0.1F, in(inverse_diagonal_), *response_, response())) response_.reset();
  return !response_;
}

FloatVector MatrixFreeLevel::response() const {
  FloatVector result = like(lanczos_start_, "multigrid response");
  jacobian_.apply(lanczos_start_, result);
  return result;
}

Vector MatrixFreeLevel::inverse_diagonal() const {
  Vector inverse = jacobian_.diagonal();
  invert(inverse);
  constraints_of(jacobian_).fill(inverse);
  return inverse;
}

}  // namespace kiln::internal
