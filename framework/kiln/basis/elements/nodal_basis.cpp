#include "kiln/basis/elements/nodal_basis.hpp"

#include <Eigen/LU>
#include <cmath>
#include <map>
#include <mutex>

namespace kiln::internal {

const NodalBasis& NodalBasis::of(const CellType& cell, int degree, Spanning spanning) {
  static std::map<std::pair<CellKind, int>, NodalBasis> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return known.try_emplace({cell.kind, degree}, cell, degree, spanning).first->second;
}

NodalBasis::NodalBasis(const CellType& cell, int degree, Spanning spanning)
    : dimension_(cell.dimension), degree_(degree), spanning_(spanning) {
  const std::vector<double> nodes = Element(cell, degree).nodes();
  Matrix vandermonde(cell.node_count(degree), cell.node_count(degree));
  for (Size n = 0; n < vandermonde.rows(); ++n) {
    vandermonde.row(n) = spanning(degree, std::span(nodes).subspan(n * dimension_, dimension_)).row(0);
  }
  coefficients_ = vandermonde.inverse();
}

CellTable NodalBasis::at(std::span<const double> points) const {
  CellTable table{static_cast<int>(points.size()) / dimension_, static_cast<int>(coefficients_.cols()), 1 + dimension_};
  for (Size p = 0; p < table.points; ++p) {
    const Matrix entries = spanning_(degree_, points.subspan(p * dimension_, dimension_)).lazyProduct(coefficients_);
    for (const Extended entry : entries.reshaped<Eigen::RowMajor>()) {
      // The nodes are rounded, which leaves this much where there should be nothing.
      constexpr Extended round_off = 2e-15;
      table.entries.push_back(static_cast<double>(std::abs(entry) < round_off ? 0 : entry));
    }
  }
  return table;
}

}  // namespace kiln::internal
