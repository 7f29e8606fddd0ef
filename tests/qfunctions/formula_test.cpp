#include "kiln/operators/formula.hpp"

#include "kiln/deck/evaluator.hpp"
#include "kiln/mesh/box.hpp"
#include "kiln/operator/sampling.hpp"
#include "tests/support/backends.hpp"

namespace kiln {
namespace {

using Formula = testing::OnBackends;

TEST_P(Formula, KernelsAgreeWithTheHostOnEveryOperation) {
  std::vector<Expression> expressions;
  for (const char* text : {
           "-x + 2 * x / (3 - x) + x^3 + x^-2 + x^0.5 + 2^x + x^x",
           "(x < 0.5) + 2 * (x <= 0.3) + 4 * (0.4 > x) + 8 * (x >= 0.7) + 16 * (x == x) + 32 * (x != 2)",
           "if(x > 0.3 && x < 0.6 || 0, sqrt(x - 0.3), 7) + if(1, x, 2) + (1 && x)",
           "abs(x - 0.5) + cbrt(x) + exp(x) + log(x) + ln(x) + log2(x) + log10(x) + erf(x) + 2 * erfc(x)",
           "sin(x) + cos(x) + tan(x) + asin(x) + 2 * acos(x) + atan(x) + atan2(x, -1) + hypot(2, x)",
           "sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(1 + x) + atanh(x)",
           "floor(7 * x) + ceil(7 * x) + round(7 * x) + sign(x - 0.5) + mod(-x, 0.27) + min(x, 0.4) + max(0.6, x)",
           "pi",
       }) {
    expressions.push_back(Scope::of_points(1).parse(text));
  }
  const int count = static_cast<int>(expressions.size());
  const Mesh mesh = box_mesh(runtime().communicator(), {.elements = {11}, .lower = {0.11}, .upper = {0.93}});
  const Space space(runtime(), mesh, {.degree = 1, .components = count});

  const Vector values = interpolate(space, operators::formula(runtime(), expressions));
  std::vector<double> expected(space.size());
  Evaluator(expressions, {"x"})(space.coordinates(), expected);
  for (Size node = 0; node < space.nodes(); ++node) {
    for (Size k = 0; k < count; ++k) {
      EXPECT_NEAR(values.read()[k * space.nodes() + node], expected[node * count + k], 1e-12) << "expression " << k;
    }
  }
}

KILN_TEST_ON_BACKENDS(Formula);

}  // namespace
}  // namespace kiln
