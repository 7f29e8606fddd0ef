#pragma once

#include <optional>
#include <span>
#include <vector>

namespace kiln::internal {

/// The best approximations to the lowest eigenvectors of A x = value M x within a basis.
struct RitzPairs {
  /// Ascending.
  std::vector<double> values;
  /// [column][vector of the basis]: a column for each value, and then some that span the changes of the active ones.
  /// All are orthonormal in A.
  std::vector<double> factors;
};

/// The basis has `size` vectors, which may be dependent, and starts with the `count` last approximations. `a` and `m`
/// are the upper triangles of its inner products, column by column. Nothing if either is not positive definite.
std::optional<RitzPairs> rayleigh_ritz(std::span<const double> a, std::span<const double> m, int size, int count,
                                       const std::vector<int>& active);

}  // namespace kiln::internal
