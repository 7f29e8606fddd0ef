#include "kiln/solvers/linear/projection.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/solvers/krylov/orthogonalize.hpp"
#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {

Projection::Projection(const Constraints& constraints, int count)
    : constraints_(constraints), x_(constraints.space().vector("projected guess")) {
  if (count < 1 || count > 8) throw InputError("A projection keeps 1 to 8 solutions, not {}.", count);
  for (int k = 0; k < count; ++k) solutions_.push_back(constraints.space().vector("earlier solution"));
  energies_ = std::make_shared<std::vector<double>>(count * count);
}

// The solutions are nearly dependent, so directions whose energy is lost in round-off are left out.
std::vector<double> Projection::best_factors(const std::vector<double>& products) const {
  const std::size_t count = solutions_.size();
  std::vector<double> own(count), factors(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double energy = (*energies_)[k * count + k];
    own[k] = energy > 0 && std::isnormal(energy) ? energy : 1;
  }
  const auto [values, vectors] = eigensystem(*energies_, own);
  for (std::size_t mode = 0; mode < count; ++mode) {
    if (!(values[mode] > 1e-13)) continue;
    double part = 0;
    for (std::size_t k = 0; k < count; ++k) part += vectors[k * count + mode] * products[k];
    for (std::size_t k = 0; k < count; ++k) factors[k] += vectors[k * count + mode] * (part / values[mode]);
  }
  return factors;
}

Vector& Projection::guess(const LinearOperator& a, Vector& b) {
  // The negative guess first, since an operator can only add.
  x_.zero();
  add_combination<double>(-1, best_factors(dots<double>(solutions_, b)), solutions_, x_);
  // A resumed run may fix other unknowns than the one that found these solutions.
  constraints_.fill(x_);
  a.apply_add(x_, b);
  scale(-1, x_);
  return x_;
}

void Projection::keep(const LinearOperator& a, Vector& scratch) {
  const std::size_t count = solutions_.size(), slot = static_cast<std::size_t>(oldest_->front());
  oldest_->front() = static_cast<double>((slot + 1) % count);
  copy(x_, solutions_[slot]);
  a.apply(x_, scratch);
  const std::vector<double> products = dots<double>(solutions_, scratch);
  for (std::size_t k = 0; k < count; ++k) (*energies_)[slot * count + k] = (*energies_)[k * count + slot] = products[k];
}

void Projection::forget() {
  std::ranges::fill(*energies_, 0);
  for (Vector& solution : solutions_) solution.zero();
}

Carried Projection::carried() const {
  Carried all{.numbers = {{"energies", energies_}, {"oldest", oldest_}}};
  for (std::size_t k = 0; k < solutions_.size(); ++k) {
    all.add(fmt::format("solution {}", k), constraints_.space(), solutions_[k]);
  }
  return all;
}

}  // namespace kiln::internal
