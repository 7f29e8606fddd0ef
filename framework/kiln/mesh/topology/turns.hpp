// What periodic links that rotate do to a vector.
#pragma once

#include <array>
#include <optional>
#include <vector>

namespace kiln::internal {

/// [row][column]. In fewer dimensions the rest is the identity's.
using Matrix3 = std::array<std::array<double, 3>, 3>;

inline constexpr Matrix3 no_rotation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
/// Below this, an entry of a rotation is taken for the error of a mesh file's numbers.
inline constexpr double rotation_tolerance = 1e-6;

Matrix3 product(const Matrix3& a, const Matrix3& b);
Matrix3 transposed(const Matrix3& a);
bool is_near(const Matrix3& a, const Matrix3& b);

/// The factors of a vector's three components, and the right-hand side.
using Equation = std::array<double, 4>;

/// Gauss-Jordan elimination. Returns for each component the equation that was solved for it, if one was.
std::array<std::optional<Equation>, 3> eliminate(std::vector<Equation> equations);

/// A vector is stored as the element that owns its node sees it. Another element sees rotation * completion * stored.
struct Turn {
  Matrix3 rotation = no_rotation;
  /// On an axis, links take a node onto itself, and only a vector that they leave unchanged is allowed. This makes it
  /// from its free components. The others have columns of zeros.
  Matrix3 completion = no_rotation;

  Matrix3 matrix() const { return product(rotation, completion); }
  bool rotates() const { return rotation != no_rotation; }
};

/// The Turn::completion of the vectors that satisfy these homogeneous equations.
Matrix3 completion_of(const std::vector<Equation>& equations);

}  // namespace kiln::internal
