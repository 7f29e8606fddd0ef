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

template <class T>
using InnerProduct = std::type_identity_t<std::function<double(const BasicVector<T>&, const BasicVector<T>&)>>;

/// Estimates the eigenvalues of B A, with both symmetric, by Lanczos' method. Collective, if the inner product is.
template <class T>
Spectrum lanczos(
    const BasicLinearOperator<T>& a, const Preconditioning<T>& b, const FloatVector& start, int steps,
    const InnerProduct<T>& inner = [](const BasicVector<T>& x, const BasicVector<T>& y) { return dot(x, y); });

/// Whether that estimate has ends more than `ratio` apart. Its range only grows, so this stops as soon as it has.
bool has_wider_spectrum(double ratio, const LinearOperator& a, const Preconditioning<double>& b,
                        const FloatVector& start, int steps);

/// Zero at fixed unknowns, and elsewhere random in [-1, 1] but the same on any partition.
FloatVector random_vector(const Constraints& constraints, int seed = 0);

}  // namespace kiln::internal
