// Sparse matrices on the device, against dense ones on the host. Their values are small integers, so sums are exact.
#include <algorithm>
#include <numeric>
#include <random>

#include "kiln/linalg/sparse/sliced_matrix.hpp"
#include "tests/support/backends.hpp"

namespace kiln::internal {
namespace {

struct Dense {
  Size rows, columns;
  std::vector<double> values = std::vector<double>(rows * columns);

  double& operator()(Size row, Size column) { return values[row * columns + column]; }
};

Dense dense(const BlockMatrix& matrix) {
  Dense result{matrix.rows * matrix.height, matrix.columns * matrix.width};
  const double* value = matrix.values.read().data();
  for (Size row = 0; row < matrix.rows; ++row) {
    for (Size k = matrix.starts.read()[row]; k < matrix.starts.read()[row + 1]; ++k) {
      for (Size r = 0; r < matrix.height; ++r) {
        for (Size c = 0; c < matrix.width; ++c) {
          result(row * matrix.height + r, Size{matrix.indices.read()[k]} * matrix.width + c) = *value++;
        }
      }
    }
  }
  return result;
}

Dense dense_product(Dense a, Dense b) {
  Dense c{a.rows, b.columns};
  for (Size i = 0; i < a.rows; ++i) {
    for (Size k = 0; k < a.columns; ++k) {
      for (Size j = 0; j < b.columns; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

class Sparse : public testing::OnBackends {
 protected:
  /// Some rows are empty, and the columns are in no order.
  BlockMatrix random_matrix(Size rows, Size columns, int height, int width, Size longest) {
    prepare_sparse_loops(runtime());
    std::vector<Size> starts{0};
    std::vector<Index> indices, all(columns);
    std::iota(all.begin(), all.end(), 0);
    for (Size row = 0; row < rows; ++row) {
      std::ranges::shuffle(all, random);
      indices.insert(indices.end(), all.begin(), all.begin() + between(0, std::min(longest, columns)));
      starts.push_back(std::ssize(indices));
    }
    std::vector<double> values(indices.size() * height * width);
    for (double& value : values) value = between(-9, 9);
    const Device& device = runtime().device();
    return {rows, columns, height, width, {device, starts, "a"}, {device, indices, "a"}, {device, values, "a"}};
  }

  int between(Size least, Size most) { return static_cast<int>(std::uniform_int_distribution(least, most)(random)); }

  std::mt19937 random{7};
};

TEST_P(Sparse, RunningSumsMatchTheStandardLibrarys) {
  prepare_sparse_loops(runtime());
  for (const Size size : {1, 32, 33, 1024, 40'000}) {
    std::vector<Size> counts(size), sums(size);
    for (Size& count : counts) count = between(0, 1 << 30);
    std::exclusive_scan(counts.begin(), counts.end(), sums.begin(), Size{0});
    Array<Size> found(runtime().device(), counts, "counts");
    EXPECT_EQ(running_sums(runtime(), found), sums.back());
    EXPECT_TRUE(std::ranges::equal(found.read(), sums));
  }
}

TEST_P(Sparse, ProductsAndTransposesMatchDenseOnes) {
  for (int trial = 0; trial < 30; ++trial) {
    const int most = trial % 2 == 0 ? 1 : 4;
    const BlockMatrix a = random_matrix(between(1, 70), between(1, 40), between(1, most), between(1, most), trial);
    const BlockMatrix b = random_matrix(a.columns, between(1, 40), a.width, between(1, most), 6);
    EXPECT_EQ(dense(product(runtime(), a, b)).values, dense_product(dense(a), dense(b)).values);

    Dense original = dense(a), turned{original.columns, original.rows};
    for (Size i = 0; i < original.rows; ++i) {
      for (Size j = 0; j < original.columns; ++j) turned(j, i) = original(i, j);
    }
    EXPECT_EQ(dense(transposed(runtime(), a)).values, turned.values);
  }
}

TEST_P(Sparse, ProductsWithRigidModesMatchDenseOnes) {
  for (const auto& [height, depth] : {std::pair(3, 3), {6, 3}, {6, 6}, {2, 9}, {6, 4}}) {
    const BlockMatrix a = random_matrix(20, 15, height, depth, 8), b = random_matrix(15, 12, depth, 6, 5);
    EXPECT_EQ(dense(product(runtime(), a, b)).values, dense_product(dense(a), dense(b)).values);
  }
}

TEST_P(Sparse, AProductsRowsMayOutgrowItsFirstTables) {
  const BlockMatrix a = random_matrix(6, 10, 1, 1, 10), b = random_matrix(10, 9000, 1, 1, 3000);
  const BlockMatrix c = product(runtime(), a, b);
  EXPECT_GT(c.entries(), c.rows * 2048);
  EXPECT_EQ(dense(c).values, dense_product(dense(a), dense(b)).values);
}

TEST_P(Sparse, ASlicedMatrixAppliesAsTheDenseOne) {
  for (int trial = 0; trial < 10; ++trial) {
    const BlockMatrix a = random_matrix(between(1, 70), between(1, 40), between(1, 4), between(1, 4), 1 + 4 * trial);
    Dense column{a.columns * a.width, 1};
    for (double& value : column.values) value = between(-9, 9);
    FloatVector x(runtime(), column.rows), y(runtime(), a.rows * a.height);
    std::ranges::copy(column.values, x.write().begin());
    const SlicedMatrix sliced(runtime(), a);
    sliced.apply(x, y);
    EXPECT_TRUE(std::ranges::equal(y.read(), dense_product(dense(a), column).values));
    sliced.apply_add(x, y);
    scale(0.5, y);
    EXPECT_TRUE(std::ranges::equal(y.read(), dense_product(dense(a), column).values));
  }
}

KILN_TEST_ON_BACKENDS(Sparse);

}  // namespace
}  // namespace kiln::internal
