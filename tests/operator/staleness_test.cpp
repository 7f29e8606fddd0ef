#include "kiln/operators/mass.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

// The Jacobian is the mass matrix times a + b t + c known, and the rest is load.
constexpr const char* tunable = R"(
  struct Tunable {
    static constexpr bool is_linear = true, uses_gradients = false;
    double a = 1, b = 0, c = 0, source = 0;
    KILN_FIELDS(a, b, c, source)
    auto operator()(const auto& at) const {
      return Integrand{(a + b * at.t + c * at.known) * at.u + at.u_t - source * at.known * sin(at.t)};
    }
  };)";

class ParallelStaleness : public OnBackends {
 protected:
  struct Case {
    Space space{runtime(), bent_box(runtime().communicator(), {5, 3}, 1), {2}};
    QFunction form = QFunction::from_source(runtime(), tunable, "Tunable");
    Vector known = space.vector();
    Operator f{space, form, {}, Field::value(space, known)};
  };
};

TEST_P(ParallelStaleness, AJacobianChangesWithItsValuesAndNothingElse) {
  for (const Tangent tangent : {Tangent::stored, Tangent::recomputed}) {
    Case c;
    const Jacobian jacobian = c.f.jacobian({.tangent = tangent});
    const Vector u = scrambled(c.space), mass_u = applied(operators::mass(c.space), u);
    Size version = jacobian.version();
    const auto changed = [&](double factor) {
      const bool is_new = std::exchange(version, jacobian.version()) != jacobian.version();
      Vector expected = like(u);
      axpby(factor, mass_u, 0, expected);
      EXPECT_TRUE(near(c.space, applied(jacobian, u), expected));
      return is_new;
    };
    EXPECT_FALSE(changed(1));
    c.form.set("source", -4);
    c.f.set_time(3);
    fill(c.known, 5);
    EXPECT_FALSE(changed(1));
    c.form.set("b", 2);
    EXPECT_TRUE(changed(7));
    c.f.set_time(1);
    EXPECT_TRUE(changed(3));
    c.form.set("c", 0.5);
    EXPECT_TRUE(changed(5.5));
    fill(c.known, 5);
    EXPECT_FALSE(changed(5.5));
    fill(c.known, -2);
    EXPECT_TRUE(changed(2));
    c.f.set_rate(10, u);
    EXPECT_TRUE(changed(12));
    c.f.set_rate(10, mass_u);
    EXPECT_FALSE(changed(12));
    c.f.set_rate(20, u);
    EXPECT_TRUE(changed(22));
  }
}

TEST_P(ParallelStaleness, AChangeAtOneNodeOfOneRankIsSeenByAll) {
  Case c;
  c.form.set("c", 1);
  const Jacobian jacobian = c.f.jacobian();
  const Size before = jacobian.version();
  const std::span<double> values = c.known.modify();
  if (runtime().communicator().rank() == 0) values[0] = 1e-12;
  EXPECT_NE(jacobian.version(), before);
}

TEST_P(ParallelStaleness, ARecordedApplyIsStaleOnlyIfItsArgumentsAre) {
  Case c;
  const Jacobian jacobian = c.f.jacobian({.tangent = Tangent::recomputed});
  Size version = jacobian.launch_version();
  const auto is_stale = [&] { return std::exchange(version, jacobian.launch_version()) != jacobian.launch_version(); };
  c.form.set("source", 2);
  fill(c.known, 3);
  EXPECT_FALSE(is_stale());
  c.f.set_time(1);
  EXPECT_TRUE(is_stale());
  Vector elsewhere = c.space.vector();
  c.known.borrow(elsewhere.modify(Side::device), Side::device);
  EXPECT_TRUE(is_stale());
  c.known.give_back(Side::device);
}

TEST_P(ParallelStaleness, AddingInPlaceKeepsTheTimeAndRate) {
  Case c;
  c.form.set("b", 2);
  const Vector u = scrambled(c.space), mass_u = applied(operators::mass(c.space), u);
  c.f.set_time(3);
  c.f.set_rate(10, u);
  const Operator fresh = c.f + operators::mass(c.space);
  c.f += operators::mass(c.space);
  Vector expected = like(u);
  axpby(1 + 1, mass_u, 0, expected);
  EXPECT_TRUE(near(c.space, applied(fresh, u), expected));
  axpby((1 + 2 * 3) + (10 + 1) + 1, mass_u, 0, expected);
  EXPECT_TRUE(near(c.space, applied(c.f, u), expected));
}

KILN_TEST_ON_BACKENDS(ParallelStaleness);

}  // namespace
}  // namespace kiln::testing
