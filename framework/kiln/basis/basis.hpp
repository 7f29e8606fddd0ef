#pragma once

#include <span>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln {

/// The values and derivatives of 1D shape functions at points, both indexed [point][function].
struct BasisTable {
  int points = 0, functions = 0;
  std::vector<double> values, derivatives;
};

/// 1D shape functions on [-1, 1]. An element's are their products, numbered with x fastest.
class Basis {
 public:
  /// Lagrange polynomials on the degree + 1 Gauss-Lobatto points.
  static Basis lobatto(int degree);
  /// Lagrange polynomials on any distinct nodes.
  static Basis lagrange(std::vector<double> nodes);
  /// Any functions, known only by their table at the given points.
  static Basis tabulated(std::vector<double> points, BasisTable table);

  int size() const { return nodes_.empty() ? table_.functions : static_cast<int>(nodes_.size()); }
  /// Empty for a tabulated basis.
  const std::vector<double>& nodes() const { return nodes_; }
  BasisTable at(std::span<const double> points) const;

 private:
  Basis() = default;
  std::vector<double> nodes_, tabulated_points_;
  BasisTable table_;
};

namespace internal {

/// Applies the table's values in every direction, on the host: [functions^dimension][width] becomes
/// [points^dimension][width]. `work` is reused between calls.
void interpolate(const BasisTable& table, int dimension, int width, const double* from, double* to,
                 std::vector<double>& work);

}  // namespace internal
}  // namespace kiln
