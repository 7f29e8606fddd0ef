#include "kiln/linalg/sparse/host_product.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "kiln/mesh/host_rows.hpp"

namespace kiln::internal {
namespace {

/// A list that grows without being moved.
template <class T>
class Pieces {
 public:
  /// Room for so many more values.
  T* extend(Size count) {
    constexpr Size piece_bytes = 8 << 20;
    if (pieces_.empty() || pieces_.back().used + count > pieces_.back().memory.width()) {
      pieces_.push_back({{1, std::max<Size>(count, piece_bytes / sizeof(T)), "entries of a sparse product"}});
    }
    Piece& last = pieces_.back();
    return last.memory.all().data() + std::exchange(last.used, last.used + count);
  }

  void move_to(T* to) {
    for (Piece& piece : pieces_) to = std::copy_n(std::exchange(piece.memory, {}).all().data(), piece.used, to);
  }

 private:
  struct Piece {
    HostRows<T> memory;
    Size used = 0;
  };
  std::vector<Piece> pieces_;
};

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

void multiply(const Runtime& runtime, const sparse::Rows a, const sparse::Rows b, BlockMatrix& c, auto height,
              auto depth, auto width) {
  const Size size = height * width;
  Size* lengths = inout(c.starts);
  std::vector<Index> last_row(c.columns, -1), found(c.columns + 1);
  std::vector<double> sums(c.columns * size);
  Pieces<Index> columns;
  Pieces<double> values;
  for (Index row = 0; row < c.rows; ++row) {
    Index* end = found.data();
    for (Size k = a.starts[row], last = a.starts[row + 1]; k < last; ++k) {
      for (Size l = b.starts[a.columns[k]], stop = b.starts[a.columns[k] + 1]; l < stop; ++l) {
        const Index column = b.columns[l];
        const bool is_new = std::exchange(last_row[column], row) != row;
        add_block(a.values + k * height * depth, b.values + l * depth * width, sums.data() + column * size, height,
                  depth, width);
        // Whether it is new is a toss-up, so this does not branch on that.
        *end = column;
        end += static_cast<Size>(is_new);
      }
    }
    const Size length = lengths[row] = end - found.data();
    std::copy_n(found.data(), length, columns.extend(length));
    double* to = values.extend(length * size);
    for (Size k = 0; k < length; ++k) {
      for (Size n = 0; n < size; ++n) *to++ = std::exchange(sums[found[k] * size + n], 0);
    }
  }
  allocate_entries(runtime, c);
  columns.move_to(out(c.indices));
  values.move_to(out(c.values));
}

}  // namespace

BlockMatrix host_product(const Runtime& runtime, const BlockMatrix& a, const BlockMatrix& b) {
  BlockMatrix c{a.rows, b.columns, a.height, b.width, zeros<Size>(runtime, a.rows + 1)};
  const auto runs_as = [&](auto height, auto depth, auto width) {
    const bool fits = a.height == height && a.width == depth && b.width == width;
    if (fits) multiply(runtime, a.read(), b.read(), c, height, depth, width);
    return fits;
  };
  // Loops of known length are several times faster. These are for patterns, numbers, and 6 modes of 3 components.
  const bool is_done = runs_as(fixed<0>, fixed<0>, fixed<0>) || runs_as(fixed<1>, fixed<1>, fixed<1>) ||
                       runs_as(fixed<3>, fixed<3>, fixed<6>) || runs_as(fixed<6>, fixed<3>, fixed<6>) ||
                       runs_as(fixed<6>, fixed<6>, fixed<6>);
  if (!is_done) runs_as(a.height, a.width, b.width);
  return c;
}

}  // namespace kiln::internal
