#include "kiln/solvers/jacobi.hpp"

#include <utility>

namespace kiln::solvers {

Jacobi::Jacobi(Vector diagonal) : inverse_(std::move(diagonal)) { invert(*inverse_); }

void Jacobi::apply(const Vector& x, Vector& y) const { inverse_ ? multiply(*inverse_, x, y) : copy(x, y); }

void Jacobi::apply_add(const Vector& x, Vector& y) const {
  Vector product = like(x);
  apply(x, product);
  axpby(1, product, 1, y);
}

}  // namespace kiln::solvers
