#include "kiln/solvers/eigen/blocks.hpp"

#include <algorithm>
#include <utility>

#include "kiln/kernel/loops/blocks.hpp"
#include "kiln/kernel/loops/krylov.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

using Bundle = kernel::Bundle<double>;

// A bundle writes all its sums. Those that it does not use are overwritten by the next.
QueuedProducts::QueuedProducts(const Runtime& runtime, Size capacity)
    : sums_(runtime.device(), capacity + Bundle::capacity, "inner products") {
  sums_.zero();
}

void QueuedProducts::add(std::span<const Vector> vectors, const Vector& x) {
  if (count_ + std::ssize(vectors) + Bundle::capacity > sums_.size())
    throw Error("Too many inner products are queued.");
  while (!vectors.empty()) {
    Bundle bundle{static_cast<int>(std::min<Size>(std::ssize(vectors), Bundle::capacity))};
    for (int k = 0; k < bundle.count; ++k) bundle.vectors[k] = in(vectors[k]);
    reduce(x.runtime(), x.size(), kernel::BundleDots<double>{bundle, in(x)}, sums_, count_);
    count_ += bundle.count;
    vectors = vectors.subspan(bundle.count);
  }
}

std::vector<double> QueuedProducts::take() {
  const std::span<const double> sums = sums_.read().first(std::exchange(count_, 0));
  return {sums.begin(), sums.end()};
}

void multiply(std::span<const Vector> from, const std::vector<double>& factors, std::span<Vector> to) {
  constexpr std::size_t width = kernel::CombineTile::width;
  for (std::size_t column = 0; column < to.size(); column += width) {
    for (std::size_t row = 0; row < from.size(); row += width) {
      kernel::CombineTile tile{.adds = row > 0};
      // The last tile reads its last vector again, with factors of zero.
      for (std::size_t k = 0; k < width; ++k) tile.from[k] = in(from[std::min(row + k, from.size() - 1)]);
      for (std::size_t j = 0; j < std::min(width, to.size() - column); ++j) {
        tile.to[j] = tile.adds ? inout(to[column + j]) : out(to[column + j]);
        std::copy_n(&factors[(column + j) * from.size() + row], std::min(width, from.size() - row), tile.factors[j]);
      }
      for_each(to[column].runtime(), to[column].size(), tile);
    }
  }
}

}  // namespace kiln::internal
