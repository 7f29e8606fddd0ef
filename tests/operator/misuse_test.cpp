// Each mistake gets a message in the user's terms, on every rank.
#include "kiln/operator/interpolation.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operators/diffusion.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

class ParallelMisuse : public OnBackends {
 protected:
  static Space square() { return {runtime(), box_mesh(runtime().communicator(), {{5, 3}}), {2}}; }
  static QFunction pass_on() { return qfunction(runtime(), "auto operator()(auto u) const { return u; }"); }
};

TEST_P(ParallelMisuse, AVectorOfTheWrongSizeOnOneRank) {
  const Space space = square();
  const Operator f = operators::diffusion(space);
  Vector right = space.vector(),
         wrong(runtime(), space.size() + (runtime().communicator().rank() == 0 ? 1 : 0), "odd one");
  wrong.zero();
  EXPECT_TRUE(fails_with([&] { f.apply(wrong, right); }, {"The input has", "on rank 0", "degree 2"}));
  EXPECT_TRUE(fails_with([&] { f.apply(right, wrong); }, {"The output has", "on rank 0"}));
  EXPECT_TRUE(fails_with([&] { f.jacobian().apply(wrong, right); }, {"The input has"}));
  EXPECT_TRUE(fails_with([&] { Interpolation(space, space).apply(right, wrong); }, {"The output has"}));
  EXPECT_TRUE(
      fails_with([&] { Operator(pass_on(), {Field::value(space, wrong)}, {Field::value(space)}); }, {"entries"}));
  EXPECT_TRUE(
      fails_with([&] { Operator(space, returning(runtime(), "Integrand{at.u}")).jacobian(wrong); }, {"entries"}));
  EXPECT_TRUE(fails_with([&] { Operator(f).set_rate(1, wrong); }, {"history", "entries"}));
  EXPECT_TRUE(fails_with([&] { f.apply(right, right); }, {"in place"}));
  EXPECT_GT(norm(applied(f, scrambled(space))), 1) << "the operator still works";
}

TEST_P(ParallelMisuse, ValuesThatWereNeverSet) {
  const Space space = square();
  EXPECT_TRUE(fails_with([&] { applied(operators::diffusion(space), Vector(runtime(), space.size(), "guess")); },
                         {"'guess'", "before they are set"}));
  PointData unset(space, 1);
  const Operator f(pass_on(), {Field::data(unset)}, {Field::value(space)});
  EXPECT_TRUE(fails_with([&] { applied(f, space.vector()); }, {"point data", "before they are set"}));
  EXPECT_TRUE(fails_with([&] { unset.assign(std::vector{1.0}); }, {"16 points", "1 values"}));
}

TEST_P(ParallelMisuse, SpacesThatDoNotMatch) {
  const Space space = square(), elsewhere = square(), lower = space.with_degree(1);
  const Field u = Field::value(space);
  const Operator f = operators::diffusion(space);
  EXPECT_TRUE(fails_with([&] { f + operators::diffusion(lower); }, {"different spaces"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {u}, {Field::value(elsewhere)}); }, {"different meshes"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {u, Field::gradient(lower)}, {u}); }, {"active inputs"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {Field::data(PointData(space, 1))}, {u}, {.boundary = "all"}); },
                         {"PointData", "boundary"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {Field::normal()}, {u}); }, {"normal", "boundary"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {u}, {Field::weight()}); }, {"An output"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {u}, {u}, {.boundary = "xmn"}); }, {"xmn", "xmin"}));
  EXPECT_TRUE(fails_with([&] { Interpolation(space, elsewhere); }, {"same mesh"}));
  EXPECT_TRUE(fails_with([&] { f.jacobian({Constraints(lower)}); }, {"constraints"}));
  EXPECT_TRUE(fails_with([&] { f.jacobian().on(elsewhere); }, {"same mesh"}));
  EXPECT_TRUE(fails_with([&] { Constraints(space).fix("all", 0, 1); }, {"component 1"}));
  EXPECT_TRUE(fails_with([&] { Operator(pass_on(), {u}, {u}).jacobian(); }, {"needs a u", "is_linear"}));
  EXPECT_TRUE(
      fails_with([&] { Space(runtime(), Basis::lobatto(1), {1, std::vector<Index>{0, 2}, 2}); }, {"offset", "0 to 1"}));
}

TEST_P(ParallelMisuse, ResultsOfTheWrongShape) {
  const Space space = square();
  const Field u = Field::value(space), du = Field::gradient(space);
  const auto refuses = [&](const Operator& f, const std::string& phrase) {
    return fails_with([&] { applied(f, space.vector()); }, {phrase});
  };
  EXPECT_TRUE(refuses({space, returning(runtime(), "at.u")}, "must return Integrand"));
  EXPECT_TRUE(refuses({space, returning(runtime(), "Integrand{at.grad_u}")}, "have the shape of at.u"));
  EXPECT_TRUE(refuses({pass_on(), {u}, {du}}, "A gradient result must be a Vec"));
  EXPECT_TRUE(refuses({pass_on(), {u}, {u, du}}, "result"));
  EXPECT_TRUE(
      fails_with([&] { Quantity(space, returning(runtime(), "at.grad_u")).integral(space.vector()); }, {"one number"}));
}

KILN_TEST_ON_BACKENDS(ParallelMisuse);

}  // namespace
}  // namespace kiln::testing
