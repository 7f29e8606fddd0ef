#include "kiln/solvers/eigen/rayleigh_ritz.hpp"

#include <Eigen/Core>
#include <cmath>

#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A direction is left out if less than this share of its squared length is new, since it would magnify round-off.
constexpr double least_new = 1e-8;

MatrixXd symmetric(std::span<const double> triangle, int size) {
  MatrixXd matrix(size, size);
  for (int j = 0, at = 0; j < size; ++j) {
    for (int i = 0; i <= j; ++i) matrix(i, j) = matrix(j, i) = triangle[at++];
  }
  return matrix;
}

// Columns that are orthonormal under an inner product, by Gram-Schmidt.
class Orthonormal {
 public:
  explicit Orthonormal(const MatrixXd& product) : product_(product), columns_(product.rows(), product.rows()) {}

  // Returns the share of its squared length that is new. The column is kept if that is above `least`.
  double add(VectorXd column, double least) {
    const double whole = column.dot(product_ * column);
    if (!(whole > 0)) return whole == 0 ? 0 : -1;
    if (count_ == columns_.cols()) return 0;
    const auto earlier = columns_.leftCols(count_);
    for (int pass = 0; pass < 2; ++pass) {
      const VectorXd parts = earlier.transpose() * (product_ * column);
      column -= earlier * parts;
    }
    const double rest = column.dot(product_ * column);
    if (rest > least * whole) columns_.col(count_++) = column / std::sqrt(rest);
    return rest / whole;
  }

  MatrixXd columns() const { return columns_.leftCols(count_); }

 private:
  const MatrixXd& product_;
  MatrixXd columns_;
  Eigen::Index count_ = 0;
};

// The first columns span the same as the first `count` vectors of the basis.
std::optional<MatrixXd> orthonormal_basis(const MatrixXd& a, int count) {
  constexpr double round_off = 1e-14, clearly_negative = -1e-2;
  Orthonormal basis(a);
  for (int k = 0; k < a.cols(); ++k) {
    const double share = basis.add(VectorXd::Unit(a.cols(), k), k < count ? round_off : least_new);
    if (!(share > (k < count ? round_off : clearly_negative))) return {};
  }
  return basis.columns();
}

}  // namespace

// It finds the largest 1 / value. The dense solver's error is relative to the largest eigenvalue, and the basis may
// have values that are many orders above the wanted ones.
std::optional<RitzPairs> rayleigh_ritz(std::span<const double> a, std::span<const double> m, int size, int count,
                                       const std::vector<int>& active) {
  const std::optional<MatrixXd> basis = orthonormal_basis(symmetric(a, size), count);
  if (!basis) return {};
  const MatrixXd weighted = basis->transpose() * symmetric(m, size);
  const MatrixXd mass = weighted * *basis;
  if (!mass.allFinite()) return {};
  const Eigen::Index rank = mass.cols();
  const Eigensystem system = eigensystem({mass.data(), mass.data() + mass.size()}, std::vector<double>(rank, 1));
  const auto ritz_vector = [&](Eigen::Index k) -> VectorXd {
    return Eigen::Map<const MatrixXd>(system.vectors.data(), rank, rank).row(rank - 1 - k);
  };

  RitzPairs pairs;
  const MatrixXd identity = MatrixXd::Identity(rank, rank);
  Orthonormal next(identity);
  for (int k = 0; k < count; ++k) {
    const double inverse = system.values[rank - 1 - k];
    if (!(inverse > 0)) return {};
    pairs.values.push_back(1 / inverse);
    next.add(ritz_vector(k), 0);
  }
  // Hetmaniuk and Lehoucq's choice: each change is made orthogonal to the rest here, where that is cheap and exact.
  for (const int k : active) {
    VectorXd change = ritz_vector(k);
    change.head(count).setZero();
    next.add(change, least_new);
  }
  const MatrixXd factors = *basis * next.columns();
  pairs.factors.assign(factors.data(), factors.data() + factors.size());
  return pairs;
}

}  // namespace kiln::internal
