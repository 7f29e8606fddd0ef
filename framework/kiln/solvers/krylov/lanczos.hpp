#pragma once

#include <functional>
#include <type_traits>

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/operator/constraints.hpp"

namespace kiln::internal {

/// Both ends lie inside the true range. They are zero if the operator or the preconditioner is not positive, and NaN if
/// the operator is not finite.
struct Spectrum {
  double lowest = 0, highest = 0;
};

/// Sets z = B r.
template <class T>
using Preconditioning = std::type_identity_t<std::function<void(const BasicVector<T>& r, BasicVector<T>& z)>>;

/// Estimates the eigenvalues of B A, with both symmetric, by Lanczos' method. Collective.
template <class T>
Spectrum lanczos(const BasicLinearOperator<T>& a, const Preconditioning<T>& b, const FloatVector& start, int steps);

/// Zero at fixed unknowns, and elsewhere random in [-1, 1] but the same on any partition.
FloatVector random_vector(const Constraints& constraints);

}  // namespace kiln::internal
