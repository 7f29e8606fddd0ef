#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/solvers/krylov.hpp"
#include "kiln/solvers/krylov/monitor.hpp"
#include "kiln/solvers/krylov/orthogonalize.hpp"

namespace kiln::solvers {

namespace {

constexpr int longest_batch = 4;

// Minimises |first e_1 - H y| for a Hessenberg matrix H that arrives column by column, by Givens rotations.
class LeastSquares {
 public:
  explicit LeastSquares(double first) : right_side_{first} {}

  // Returns false for a column that adds nothing.
  bool add(std::vector<double> column) {
    const std::size_t last = columns_.size();
    for (std::size_t k = 0; k < last; ++k) rotations_[k].apply(column[k], column[k + 1]);
    const double length = std::hypot(column[last], column[last + 1]);
    if (length == 0) return false;
    const Rotation& rotation = rotations_.emplace_back(Rotation{column[last] / length, column[last + 1] / length});
    column[last] = length;
    right_side_.push_back(0);
    rotation.apply(right_side_[last], right_side_[last + 1]);
    columns_.push_back(std::move(column));
    return true;
  }

  double residual() const { return std::abs(right_side_.back()); }

  std::vector<double> solution() const {
    std::vector<double> y(right_side_.begin(), right_side_.end() - 1);
    for (std::size_t k = y.size(); k-- > 0;) {
      y[k] /= columns_[k][k];
      for (std::size_t row = 0; row < k; ++row) y[row] -= columns_[k][row] * y[k];
    }
    return y;
  }

 private:
  struct Rotation {
    double cosine, sine;
    void apply(double& a, double& b) const {
      const double turned = cosine * a + sine * b;
      b = cosine * b - sine * a;
      a = turned;
    }
  };
  std::vector<Rotation> rotations_;
  std::vector<std::vector<double>> columns_;
  std::vector<double> right_side_;
};

}  // namespace

class Gmres::Run {
 public:
  Run(Gmres& work, const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual, Vector& x,
      const Stop& stop)
      : work_(work),
        a_(a),
        preconditioner_(preconditioner),
        r_(residual),
        x_(x),
        monitor_(x.runtime(), "GMRES", stop),
        first_norm_(norm(residual)),
        column_size_(internal::orthonormal_results(work.restart_)) {
    if (work.columns_.size() == 0) work.columns_ = {x.runtime().device(), longest_batch * column_size_, "GMRES sums"};
    work.columns_.zero();
  }

  Ending finish() {
    monitor_.starts(first_norm_);
    for (double length = first_norm_; monitor_.goes_on();) {
      const std::vector<double> y = cycle(length);
      Vector& change = slot(work_.basis_, 0);
      change.zero();
      internal::add_combination<double>(1, y, work_.directions_, change);
      axpby(1, change, 1, x_);
      if (!monitor_.goes_on()) break;

      scale(-1, change);
      a_.apply_add(change, r_);
      const double before = std::exchange(length, norm(r_));
      if (length == 0) monitor_.end(Ending::Reason::converged);
      if (length > 0.999 * before) monitor_.end(Ending::Reason::stagnated);
    }
    return monitor_.ending();
  }

 private:
  // Returns the factors of the directions.
  std::vector<double> cycle(double length) {
    // One pass of Gram-Schmidt keeps the basis orthogonal enough for about this reduction.
    constexpr double trusted_reduction = 1e-9;
    LeastSquares problem(length);
    axpby(1 / length, r_, 0, slot(work_.basis_, 0));
    const int most = internal::runs_ahead(x_.runtime()) ? longest_batch : 1;
    for (int k = 0, queued = 0; k < work_.restart_; ++k) {
      if (k == queued) {
        const int end = k + monitor_.sure_steps(std::min(most, work_.restart_ - k));
        while (queued < end) extend_basis(queued++);
      }
      if (problem.add(column(k))) {
        monitor_.step(problem.residual() / first_norm_);
      } else {
        monitor_.end(Ending::Reason::stagnated);
      }
      if (!monitor_.goes_on() || problem.residual() < trusted_reduction * length) break;
    }
    return problem.solution();
  }

  // Arnoldi's step, whose sums stay on the device.
  void extend_basis(int k) {
    Vector &direction = slot(work_.directions_, k), &next = slot(work_.basis_, k + 1);
    preconditioner_.apply(work_.basis_[k], direction);
    a_.apply(direction, next);
    internal::orthonormalize(std::span(work_.basis_).first(k + 1), next, work_.columns_, place(k));
  }

  // Of the Hessenberg matrix.
  std::vector<double> column(int k) const {
    const std::span<const double> sums = work_.columns_.read().subspan(place(k), k + 2);
    std::vector<double> entries(sums.begin() + 1, sums.end());
    entries.push_back(std::sqrt(sums[0]));
    return entries;
  }

  Size place(int k) const { return k % longest_batch * column_size_; }

  Vector& slot(std::vector<Vector>& vectors, int k) const {
    if (k == std::ssize(vectors)) vectors.push_back(like(x_, "GMRES basis"));
    return vectors[k];
  }

  Gmres& work_;
  const LinearOperator &a_, &preconditioner_;
  Vector &r_, &x_;
  internal::Monitor monitor_;
  double first_norm_;
  Size column_size_;
};

Ending Gmres::iterate(const LinearOperator& a, const LinearOperator& preconditioner, Vector& residual, Vector& x,
                      const Stop& stop) {
  internal::require_same_size("GMRES", residual.size(), x.size());
  return Run(*this, a, preconditioner, residual, x, stop).finish();
}

}  // namespace kiln::solvers
