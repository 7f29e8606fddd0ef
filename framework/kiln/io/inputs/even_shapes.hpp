#pragma once

#include <vector>

#include "kiln/basis/elements/cell_type.hpp"
#include "kiln/mesh/preimage.hpp"

namespace kiln::internal {

/// The Lagrange functions on the evenly spaced lattice of a cube, simplex or prism, which result files use. They have a
/// closed form, so one point costs no table.
class EvenShapes {
 public:
  static constexpr int max_degree = 32;

  EvenShapes(const CellType& cell, int degree)
      : cell_(&cell),
        degree_(degree),
        simplex_directions_(cell.is_product     ? 0
                            : cell.is_simplex() ? cell.dimension
                                                : 2),
        nodes_(cell.lattice(degree)) {}

  /// About the largest relative error that round-off at the nodes causes between them: from the Lebesgue constant.
  static double round_off(int degree, int dimension) {
    return 1e-16 * std::pow(std::max(1.0, std::exp2(degree) / (4 * degree)), dimension);
  }

  const CellType& cell() const { return *cell_; }
  int degree() const { return degree_; }
  const std::vector<LatticePoint>& nodes() const { return nodes_; }

  /// In reference coordinates.
  Point3 place(Size node) const {
    Point3 at{};
    for (int d = 0; d < cell_->dimension; ++d) {
      const double share = 1.0 * nodes_[node][d] / degree_;
      at[d] = cell_->is_product ? 2 * share - 1 : share;
    }
    return at;
  }

  /// Calls use(node, value, slopes) for each function, at a point in reference coordinates.
  template <class Use>
  void visit(const Point3& at, const Use& use) const {
    const double scale = cell_->is_product ? 0.5 : 1, shift = cell_->is_product ? 0.5 : 0;
    std::array<Factors, 3> along;
    double rest = 1;
    for (int d = 0; d < 3; ++d) {
      const double share = scale * at[d] + shift;
      if (d >= cell_->dimension) {
        along[d][0] = {1, 0};
      } else if (d < simplex_directions_) {
        along[d] = rising(share);
        rest -= share;
      } else {
        along[d] = on_line(share);
      }
    }
    const Factors last = rising(rest);
    for (int n = 0; n < std::ssize(nodes_); ++n) {
      const LatticePoint& node = nodes_[n];
      int steps = simplex_directions_ > 0 ? degree_ : 0;
      for (int d = 0; d < simplex_directions_; ++d) steps -= node[d];
      const Factor &x = along[0][node[0]], &y = along[1][node[1]], &z = along[2][node[2]], &w = last[steps];
      const double product = x.value * y.value * z.value, factor = scale * w.value;
      Point3 slopes{factor * x.slope * y.value * z.value, factor * x.value * y.slope * z.value,
                    factor * x.value * y.value * z.slope};
      for (int d = 0; d < simplex_directions_; ++d) slopes[d] -= product * w.slope;
      use(n, product * w.value, slopes);
    }
  }

 private:
  struct Factor {
    double value, slope;
  };
  using Factors = std::array<Factor, max_degree + 1>;

  /// [i]: the polynomial in a barycentric coordinate that is 1 at i steps, and 0 at fewer.
  Factors rising(double share) const {
    Factors all;
    all[0] = {1, 0};
    for (int i = 0; i < degree_; ++i) {
      const double next = (degree_ * share - i) / (i + 1);
      all[i + 1] = {all[i].value * next, all[i].slope * next + all[i].value * degree_ / (i + 1)};
    }
    return all;
  }

  Factors on_line(double share) const {
    Factors all = rising(share);
    const Factors from_end = rising(1 - share);
    for (int i = 0; i <= degree_; ++i) {
      const Factor& other = from_end[degree_ - i];
      all[i] = {all[i].value * other.value, all[i].slope * other.value - all[i].value * other.slope};
    }
    return all;
  }

  const CellType* cell_;
  int degree_, simplex_directions_;
  std::vector<LatticePoint> nodes_;
};

}  // namespace kiln::internal
