#pragma once

#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// The share of a balanced load that quadrature may leave along the null space.
inline constexpr double quadrature_error = 1e-5;

/// Those constant fields and modes of its near-null space that a Jacobian with constraints maps to zero. Everything
/// here is collective.
class NullSpace {
 public:
  /// Searches afresh.
  void rebuild(const Jacobian& jacobian, const Vector& inverse_diagonal);
  /// Follows a change of the Jacobian's values. One that was regular at the last rebuild is taken to stay so.
  void update(const Jacobian& jacobian, const Vector& inverse_diagonal);

  const std::vector<Vector>& basis() const { return basis_; }
  /// Their products with a vector are its parts along the basis. For one field they are the basis, which is
  /// orthonormal.
  const std::vector<Vector>& duals() const { return duals_.empty() ? basis_ : duals_; }
  /// The least |D⁻¹ J z| / |z| of the fields that were tried and are not in it, where D is the diagonal; at most 1. It
  /// is small where a body is all but floating.
  double least_restraint() const { return least_restraint_; }

 private:
  void search(const Jacobian& jacobian, const Vector& inverse_diagonal);
  void search_fields(const Jacobian& jacobian, const Vector& inverse_diagonal);

  std::vector<Vector> basis_, duals_;
  double least_restraint_ = 1;
  bool was_singular_ = false;
};

}  // namespace kiln::internal
