#include "kiln/solvers/direct/factorization.hpp"

#include <Eigen/CholmodSupport>
#include <Eigen/UmfPackSupport>
#include <cmath>
#include <optional>
#include <utility>

#include "kiln/core/error.hpp"

namespace kiln::internal {
namespace {

using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, SuiteSparse_long>;

// Of a unit diagonal: well above round-off, and small enough for a few Krylov steps to undo.
constexpr double singular_shift = 1e-12;

/// With a unit diagonal, pivots do not depend on the units of the unknowns or on the contrast of materials.
std::vector<double> scales_of(std::vector<double> diagonal) {
  for (double& entry : diagonal) entry = std::isnormal(entry) ? 1 / std::sqrt(std::abs(entry)) : 1;
  return diagonal;
}

Matrix scaled(const LocalMatrix& matrix, const std::vector<double>& scales) {
  const std::vector<SuiteSparse_long> starts(matrix.row_starts.begin(), matrix.row_starts.end());
  const std::vector<SuiteSparse_long> columns(matrix.columns.begin(), matrix.columns.end());
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor, SuiteSparse_long>> rows(
      matrix.rows(), matrix.width, std::ssize(columns), starts.data(), columns.data(), matrix.values.data());
  Matrix result = rows;
  for (Index column = 0; column < matrix.width; ++column) {
    for (Matrix::InnerIterator entry(result, column); entry; ++entry) {
      entry.valueRef() *= scales[entry.row()] * scales[column];
    }
  }
  return result;
}

void shift(Matrix& matrix) {
  Matrix identity(matrix.rows(), matrix.cols());
  identity.setIdentity();
  matrix += singular_shift * identity;
}

[[noreturn]] void run_out_of_memory() {
  throw Error("The direct solver ran out of host memory. Use the multigrid preconditioner, or fewer unknowns.");
}

}  // namespace

struct Factorization::Factors {
  bool try_cholesky() {
    cholmod_common& settings = cholesky.emplace().cholmod();
    settings.print = 0;
    settings.quick_return_if_not_posdef = 1;
    cholesky->analyzePattern(matrix);
    if (settings.status >= CHOLMOD_OK) cholesky->factorize(matrix);
    if (settings.status < CHOLMOD_OK) run_out_of_memory();
    if (cholesky->info() != Eigen::Success) cholesky.reset();
    return cholesky.has_value();
  }

  bool try_lu() {
    // Refinement is left to the Krylov method, which has the operator itself.
    lu.emplace().umfpackControl()[UMFPACK_IRSTEP] = 0;
    // A saddle point's zeros would make UMFPACK ignore the symmetric pattern, which takes three times as long.
    if ((matrix.diagonal().array() == 0).any()) lu->umfpackControl()[UMFPACK_STRATEGY] = UMFPACK_STRATEGY_SYMMETRIC;
    lu->compute(matrix);
    if (lu->umfpackFactorizeReturncode() < UMFPACK_OK) run_out_of_memory();
    return lu->info() == Eigen::Success;
  }

  Matrix matrix;
  std::optional<Eigen::CholmodSupernodalLLT<Matrix>> cholesky;
  std::optional<Eigen::UmfPackLU<Matrix>> lu;
};

Factorization::Factorization(const LocalMatrix& matrix, std::vector<double> diagonal, bool is_symmetric,
                             bool is_singular)
    : scales_(scales_of(std::move(diagonal))), factors_(std::make_unique<Factors>()) {
  factors_->matrix = scaled(matrix, scales_);
  // The Krylov method will meet the NaN, and name its likely causes.
  if (!factors_->matrix.coeffs().allFinite()) factors_->matrix.setIdentity();
  if (is_singular || factors_->matrix.nonZeros() == 0) shift(factors_->matrix);
  if ((is_symmetric && factors_->try_cholesky()) || factors_->try_lu()) return;
  shift(factors_->matrix);
  factors_->try_lu();
}

Factorization::~Factorization() = default;

bool Factorization::is_positive_definite() const { return factors_->cholesky.has_value(); }

void Factorization::solve(std::span<double> b) const {
  Eigen::Map<Eigen::VectorXd> x(b.data(), std::ssize(b));
  const Eigen::Map<const Eigen::VectorXd> scales(scales_.data(), std::ssize(scales_));
  const Eigen::VectorXd right_side = x.cwiseProduct(scales);
  if (factors_->cholesky) {
    x = factors_->cholesky->solve(right_side);
  } else {
    x = factors_->lu->solve(right_side);
  }
  x.array() *= scales.array();
}

}  // namespace kiln::internal
