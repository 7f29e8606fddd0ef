#include "kiln/solvers/krylov.hpp"

#include <cmath>
#include <random>

#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln::solvers {
namespace {

// A tridiagonal block on each rank, applied on the host.
struct Tridiagonal : LinearOperator {
  Tridiagonal(double below, std::vector<double> diagonal, double above)
      : below(below), above(above), diagonal(std::move(diagonal)) {}

  void apply_add(const Vector& x_vector, Vector& y_vector) const override {
    const std::span<const double> x = x_vector.read();
    const std::span<double> y = y_vector.modify();
    for (std::size_t i = 0; i < x.size(); ++i) {
      y[i] += diagonal[i] * x[i] + (i > 0 ? below * x[i - 1] : 0) + (i + 1 < x.size() ? above * x[i + 1] : 0);
    }
  }

  double below, above;
  std::vector<double> diagonal;
};

class ParallelKrylov : public testing::OnBackends {
 protected:
  static Vector vector_of(const std::vector<double>& values) {
    Vector x(runtime(), std::ssize(values));
    x.assign(values);
    return x;
  }

  static std::vector<double> random(int size, double low, double high) {
    std::mt19937 generator(size);
    std::vector<double> values(size);
    for (double& value : values) value = std::uniform_real_distribution(low, high)(generator);
    return values;
  }

  // Solves for a known x of this size, and checks it.
  template <class Method>
  static Result recover(Method method, const Tridiagonal& a, const LinearOperator& preconditioner,
                        const Options& options = {.tolerance = 1e-12}, double size = 1) {
    const Vector exact = vector_of(random(static_cast<int>(a.diagonal.size()), -size, size));
    Vector b = like(exact), x = like(exact);
    a.apply(exact, b);
    fill(x, size);
    const Result result = method(a, preconditioner, b, x, options);
    axpby(-1, exact, 1, x);
    EXPECT_LT(norm(x), 1e-8 * norm(exact));
    EXPECT_LE(result.residual, options.tolerance);
    return result;
  }
};

TEST_P(ParallelKrylov, TakeOneStepForEachEigenvalue) {
  for (const int count : {1, 2, 5, 7}) {
    std::vector<double> diagonal(70);
    for (int i = 0; i < 70; ++i) diagonal[i] = 1 + i % count;
    const Tridiagonal a(0, diagonal, 0), identity(0, std::vector<double>(70, 1), 0);
    EXPECT_EQ(recover(cg, a, Jacobi()).linear_iterations, count);
    EXPECT_EQ(recover(cg, a, identity).linear_iterations, count);
    EXPECT_EQ(recover(gmres, a, Jacobi()).linear_iterations, count);
    EXPECT_EQ(recover(cg, a, Jacobi(vector_of(diagonal))).linear_iterations, 1);
  }
}

TEST_P(ParallelKrylov, SolveRandomSystemsOfAnyScale) {
  for (const double size : {1e-100, 1.0, 1e100}) {
    const std::vector<double> diagonal = random(300, 2.001, 2.05);
    const Jacobi jacobi(vector_of(diagonal));
    // Both go round their rings of stored steps several times.
    EXPECT_GT(recover(cg, {-1, diagonal, -1}, jacobi, {.tolerance = 1e-12}, size).linear_iterations, 100);
    EXPECT_GT(recover(gmres, {-1.1, diagonal, -0.9}, jacobi, {.tolerance = 1e-12}, size).linear_iterations, 100);
  }
}

TEST_P(ParallelKrylov, RunAFixedNumberOfSteps) {
  const Tridiagonal a(-1, std::vector<double>(200, 2), -1);
  Vector r = vector_of(random(200, 0, 1)), x = like(r), check = like(r);
  axpby(-1, r, 0, check);
  const double first = norm(r);
  x.zero();
  const Ending ending = ConjugateGradients(runtime(), 200).iterate(a, Jacobi(), r, x, {.max_iterations = 43});
  EXPECT_EQ(ending.iterations, 43);
  a.apply_add(x, check);
  EXPECT_NEAR(norm(check) / first, ending.reduction, 1e-10);
}

TEST_P(ParallelKrylov, SayWhyTheyFail) {
  const auto fails = [](auto method, const std::vector<double>& diagonal, int limit, const std::string& phrase) {
    const Options options{.max_iterations = limit, .name = "the test"};
    return testing::fails_with<SolveError>([&] { recover(method, {0, diagonal, 0}, Jacobi(), options); },
                                           {"The test failed", phrase});
  };
  for (const auto method : {cg, gmres}) {
    EXPECT_TRUE(fails(method, {1, 2, 3}, 1, "limit of 1 linear iteration,"));
    EXPECT_TRUE(fails(method, {1, std::nan("")}, 9, "NaN"));
    EXPECT_TRUE(testing::fails_with([&] { recover(method, {0, {1}, 0}, Jacobi(), {.tolerance = 0}); }, {"tolerance"}));
  }
  EXPECT_TRUE(fails(cg, {1, -5}, 9, "not positive definite"));
}

KILN_TEST_ON_BACKENDS(ParallelKrylov);

}  // namespace
}  // namespace kiln::solvers
