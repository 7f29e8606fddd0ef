#include "kiln/mesh/topology/turns.hpp"

#include <cmath>

namespace kiln::internal {

Matrix3 product(const Matrix3& a, const Matrix3& b) {
  Matrix3 result{};
  for (int n = 0; n < 27; ++n) result[n / 9][n / 3 % 3] += a[n / 9][n % 3] * b[n % 3][n / 3 % 3];
  return result;
}

Matrix3 transposed(const Matrix3& a) {
  Matrix3 result{};
  for (int n = 0; n < 9; ++n) result[n / 3][n % 3] = a[n % 3][n / 3];
  return result;
}

bool is_near(const Matrix3& a, const Matrix3& b) {
  for (int n = 0; n < 9; ++n) {
    if (!(std::abs(a[n / 3][n % 3] - b[n / 3][n % 3]) <= rotation_tolerance)) return false;
  }
  return true;
}

std::array<std::optional<Equation>, 3> eliminate(std::vector<Equation> equations) {
  std::array<std::optional<Equation>, 3> solved;
  while (true) {
    Equation pivot{};
    int column = 0;
    for (const Equation& equation : equations) {
      for (int c = 0; c < 3; ++c) {
        if (std::abs(equation[c]) <= std::abs(pivot[column])) continue;
        pivot = equation;
        column = c;
      }
    }
    const double largest = pivot[column];
    if (std::abs(largest) <= rotation_tolerance) return solved;
    for (double& entry : pivot) entry /= largest;
    const auto clear = [&](Equation& equation) {
      const double factor = equation[column];
      for (int c = 0; c < 4; ++c) equation[c] -= factor * pivot[c];
    };
    for (Equation& equation : equations) clear(equation);
    for (std::optional<Equation>& earlier : solved) {
      if (earlier) clear(*earlier);
    }
    solved[column] = pivot;
  }
}

Matrix3 completion_of(const std::vector<Equation>& equations) {
  const auto solved = eliminate(equations);
  Matrix3 completion = no_rotation;
  for (int row = 0; row < 3; ++row) {
    if (!solved[row]) continue;
    for (int c = 0; c < 3; ++c) completion[row][c] = solved[c] ? 0 : -(*solved[row])[c];
  }
  return completion;
}

}  // namespace kiln::internal
