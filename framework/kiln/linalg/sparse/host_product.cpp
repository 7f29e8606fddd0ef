#include "kiln/linalg/sparse/host_product.hpp"

#include <algorithm>
#include <deque>
#include <type_traits>
#include <utility>
#include <vector>

namespace kiln::internal {
namespace {

void find_pattern(const Runtime& runtime, const sparse::Rows a, const sparse::Rows b, BlockMatrix& c) {
  Size* lengths = inout(c.starts);
  std::vector<Index> last_row(c.columns, -1), found(c.columns + 1);
  std::deque<Index> columns;
  for (Index row = 0; row < c.rows; ++row) {
    Index* next = found.data();
    for (Size k = a.starts[row], last = a.starts[row + 1]; k < last; ++k) {
      for (Size l = b.starts[a.columns[k]], end = b.starts[a.columns[k] + 1]; l < end; ++l) {
        // Whether a column is new to the row is a toss-up, so this does not branch on it.
        const Index column = b.columns[l];
        *next = column;
        next += static_cast<Size>(std::exchange(last_row[column], row) != row);
      }
    }
    lengths[row] = next - found.data();
    columns.insert(columns.end(), found.data(), next);
  }
  allocate_entries(runtime, c);
  std::copy(columns.begin(), columns.end(), out(c.indices));
}

template <int N>
constexpr std::integral_constant<int, N> fixed;

/// to += a b
void add_block(const double* __restrict a, const double* __restrict b, double* __restrict to, auto height, auto depth,
               auto width) {
  for (Size r = 0; r < height; ++r) {
    for (Size n = 0; n < depth; ++n) {
      for (Size c = 0; c < width; ++c) to[r * width + c] += a[r * depth + n] * b[n * width + c];
    }
  }
}

void find_values(const sparse::Rows a, const sparse::Rows b, BlockMatrix& c, auto height, auto depth, auto width) {
  const Size* starts = in(c.starts);
  const Index* columns = in(c.indices);
  double* values = out(c.values);
  const Size size = height * width;
  std::vector<double> sums(c.columns * size);
  for (Size row = 0; row < c.rows && size > 0; ++row) {
    for (Size k = a.starts[row], last = a.starts[row + 1]; k < last; ++k) {
      for (Size l = b.starts[a.columns[k]], end = b.starts[a.columns[k] + 1]; l < end; ++l) {
        add_block(a.values + k * height * depth, b.values + l * depth * width, &sums[b.columns[l] * size], height,
                  depth, width);
      }
    }
    for (Size k = starts[row]; k < starts[row + 1]; ++k) {
      for (Size n = 0; n < size; ++n) values[k * size + n] = std::exchange(sums[columns[k] * size + n], 0);
    }
  }
}

}  // namespace

BlockMatrix host_product(const Runtime& runtime, const BlockMatrix& a, const BlockMatrix& b) {
  BlockMatrix c{a.rows, b.columns, a.height, b.width, zeros<Size>(runtime, a.rows + 1)};
  find_pattern(runtime, a.read(), b.read(), c);
  const auto fills_as = [&](auto height, auto depth, auto width) {
    const bool fits = a.height == height && a.width == depth && b.width == width;
    if (fits) find_values(a.read(), b.read(), c, height, depth, width);
    return fits;
  };
  // Loops of known length are several times faster. These are for numbers, and for 6 modes of 3 components.
  const bool is_filled = fills_as(fixed<1>, fixed<1>, fixed<1>) || fills_as(fixed<3>, fixed<3>, fixed<6>) ||
                         fills_as(fixed<6>, fixed<3>, fixed<6>) || fills_as(fixed<6>, fixed<6>, fixed<6>);
  if (!is_filled) fills_as(a.height, a.width, b.width);
  return c;
}

}  // namespace kiln::internal
