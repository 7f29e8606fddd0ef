#pragma once

#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// Those constant fields and modes of its near-null space that a Jacobian with constraints maps to zero. Everything
/// here is collective.
class NullSpace {
 public:
  /// Searches afresh.
  void rebuild(const Jacobian& jacobian, const Vector& inverse_diagonal);
  /// Follows a change of the Jacobian's values. One that was regular at the last rebuild is taken to stay so.
  void update(const Jacobian& jacobian, const Vector& inverse_diagonal);

  /// Orthonormal.
  const std::vector<Vector>& basis() const { return basis_; }

 private:
  void search(const Jacobian& jacobian, const Vector& inverse_diagonal);

  std::vector<Vector> basis_;
  bool was_singular_ = false;
};

}  // namespace kiln::internal
