#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "kiln/pointwise/qfunction.hpp"

namespace kiln {
namespace {

using Real = Pack<double, 2>;

// The value must be the standard library's, and the slope its central difference.
template <class Ours, class Theirs>
void expect_like(const char* name, Ours ours, Theirs theirs) {
  const Real x = Real::by_lane([](int lane) { return 0.3 + 0.4 * lane; });
  const Dual<Real> y = ours(Dual<Real>(x, 2));
  for (int lane = 0; lane < 2; ++lane) {
    const double at = x.lane(lane), step = 1e-6;
    EXPECT_NEAR(y.value.lane(lane), theirs(at), 1e-14) << name;
    EXPECT_NEAR(y.slope.lane(lane), (theirs(at + step) - theirs(at - step)) / step, 1e-7) << name;
  }
}
#define EXPECT_LIKE_STD(call) expect_like(#call, [](auto x) { return call; }, [](double x) { return std::call; })

TEST(Dual, FunctionsOfOneArgumentMatchDifferences) {
  EXPECT_LIKE_STD(sin(x));
  EXPECT_LIKE_STD(cos(x));
  EXPECT_LIKE_STD(tan(x));
  EXPECT_LIKE_STD(asin(x));
  EXPECT_LIKE_STD(acos(x));
  EXPECT_LIKE_STD(atan(x));
  EXPECT_LIKE_STD(sinh(-x));
  EXPECT_LIKE_STD(cosh(x));
  EXPECT_LIKE_STD(tanh(x));
  EXPECT_LIKE_STD(asinh(x));
  EXPECT_LIKE_STD(acosh(1 + x));
  EXPECT_LIKE_STD(atanh(x));
  EXPECT_LIKE_STD(sqrt(x / (2 - x)));
  EXPECT_LIKE_STD(cbrt(3 / x));
  EXPECT_LIKE_STD(exp(x * x));
  EXPECT_LIKE_STD(exp2(x));
  EXPECT_LIKE_STD(expm1(x));
  EXPECT_LIKE_STD(log(x));
  EXPECT_LIKE_STD(log2(x));
  EXPECT_LIKE_STD(log10(x));
  EXPECT_LIKE_STD(log1p(x));
  EXPECT_LIKE_STD(erf(x));
  EXPECT_LIKE_STD(erfc(x));
  EXPECT_LIKE_STD(abs(x - 0.5));
  EXPECT_LIKE_STD(fabs(x - 0.5));
  EXPECT_LIKE_STD(floor(2 * x));
}

TEST(Dual, FunctionsOfTwoArgumentsMatchDifferences) {
  EXPECT_LIKE_STD(pow(-x, 3));
  EXPECT_LIKE_STD(pow(x, -2));
  EXPECT_LIKE_STD(pow(x, 2.5));
  EXPECT_LIKE_STD(pow(2, x));
  EXPECT_LIKE_STD(pow(x, 1 - x));
  EXPECT_LIKE_STD(atan2(x, x - 1));
  EXPECT_LIKE_STD(hypot(x, 2));
  EXPECT_LIKE_STD(fmod(5 * x, 1 + x));
  EXPECT_LIKE_STD(fmin(x, 0.5));
  EXPECT_LIKE_STD(fmax(x, 1 - x));
  EXPECT_LIKE_STD(copysign(x, x - 0.5));
}

TEST(Dual, NormOfZeroHasAFiniteSlope) {
  const Vec<Dual<Real>, 2> gradient{Dual<Real>(0, 1), Dual<Real>(0, 0)};
  EXPECT_EQ(norm(gradient).slope.lane(0), 0);
}

TEST(Pack, SelectIgnoresTheArmNotChosen) {
  const Real x = Real::by_lane([](int lane) { return lane == 0 ? -1 : 4; });
  const Real y = select(x > 0 && true, sqrt(x), 7);
  EXPECT_EQ(y.lane(0), 7);
  EXPECT_EQ(y.lane(1), 2);
  static_assert(kernel::is_same<decltype(2.0 * Pack<float, 1>(1)), Pack<float, 1>>);
}

TEST(Tensor, InverseUndoesARandomMatrix) {
  std::mt19937 random(1);
  const auto check = [&]<int N>() {
    const auto a =
        make_mat<N>([&](int i, int j) { return (i == j ? 3 : 0) + std::generate_canonical<double, 53>(random); });
    EXPECT_LT(norm(inverse(a) * a - identity<N>()), 1e-15);
    EXPECT_NEAR(determinant(a * transpose(a)), pow(determinant(a), 2), 1e-11);
  };
  check.operator()<1>();
  check.operator()<2>();
  check.operator()<3>();
  EXPECT_EQ(trace(outer(Vec{1.0, 2}, Vec{3.0, 4})), 11);
}

}  // namespace
}  // namespace kiln
