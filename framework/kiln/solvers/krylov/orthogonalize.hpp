// Work on several vectors at once, eight to a pass.
#pragma once

#include <span>
#include <vector>

#include "kiln/linalg/vector.hpp"

namespace kiln::internal {

/// The product of x with each vector. Collective.
template <class T>
std::vector<double> dots(std::span<const BasicVector<T>> vectors, const BasicVector<T>& x);

/// x += scale * (the sum of factors[k] vectors[k]), over the first factors.size() vectors.
template <class T>
void add_combination(double scale, const std::vector<double>& factors, std::span<const BasicVector<T>> vectors,
                     BasicVector<T>& x);

/// Takes from x its parts along an orthonormal basis, by classical Gram-Schmidt, and returns them. Collective.
template <class T>
std::vector<double> orthogonalize(std::span<const BasicVector<T>> basis, BasicVector<T>& x) {
  std::vector<double> parts = dots(basis, x);
  add_combination(-1, parts, basis, x);
  return parts;
}

/// The same without a wait, and x then gets unit length. Its squared length before that goes to results[offset], and
/// the parts follow. They may fill up to orthonormal_results(basis.size()) entries. Collective.
void orthonormalize(std::span<const Vector> basis, Vector& x, Array<double>& results, Size offset);
Size orthonormal_results(Size basis_size);

}  // namespace kiln::internal
