#pragma once

#include <Eigen/Core>
#include <span>

#include "kiln/basis/elements/element.hpp"

namespace kiln::internal {

/// An element's shape functions, as sums of other functions that span the same space and have a closed form.
class NodalBasis {
 public:
  /// Extended precision leaves the tables right to the last bit of a double, or nearly.
  using Extended = long double;
  using Matrix = Eigen::Matrix<Extended, Eigen::Dynamic, Eigen::Dynamic>;
  /// Those other functions at a point: [part][function], with the parts of a CellTable.
  using Spanning = Matrix (*)(int degree, std::span<const double> point);

  /// It is made once for each cell and degree.
  static const NodalBasis& of(const CellType& cell, int degree, Spanning spanning);
  NodalBasis(const CellType& cell, int degree, Spanning spanning);

  /// The points are [point][dimension]. Zeros are exact.
  CellTable at(std::span<const double> points) const;

 private:
  int dimension_, degree_;
  Spanning spanning_;
  Matrix coefficients_;  ///< [spanning function][shape function]
};

}  // namespace kiln::internal
