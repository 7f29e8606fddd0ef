#include "kiln/deck/expression.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "kiln/deck/deck.hpp"
#include "kiln/deck/evaluator.hpp"
#include "kiln/deck/formulas.hpp"
#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;

const Scope scope = Scope::of_points(1).with_field("T", 1);

TEST(Expression, FollowsTheRulesOfArithmetic) {
  const std::vector<std::pair<std::string, double>> cases{
      {"-x^2", -9},           {"2^x^2", 512},        {"2**-1", 0.5},     {"1 / 2", 0.5},
      {"10 - x - 2", 5},      {"12 / x / 2", 2},     {"1 + 2 * x", 7},   {"-(1 + x) * -2", 8},
      {"1 + 1 < x", 1},       {"if(x<=2, 5, 6)", 6}, {"1 || 0 && 0", 1}, {"x != 3 || x == 4", 0},
      {"max(1, x, 2, 0)", 3}, {"min(4, 5, x)", 3},   {"mod(-1, x)", 2},  {"1.e1 + .5 + 1D-1", 10.6},
      {"cos(pi)", -1},        {"ln(exp(x))", 3},     {"sign (-x) ", -1}, {"hypot(x, 2 + 2)", 5}};
  for (const auto& [text, expected] : cases) {
    double value = 3;
    Evaluator({scope.parse(text)}, {"x"})({&value, 1}, {&value, 1});
    EXPECT_DOUBLE_EQ(value, expected) << text;
  }
}

TEST(Expression, ErrorsGiveTheColumnAndTheNearestName) {
  const auto fails = [](const std::string& text, std::initializer_list<std::string> phrases) {
    return fails_with([&] { scope.parse(text); }, phrases);
  };
  EXPECT_TRUE(fails("1 + pj", {"column 5", "Did you mean 'pi'"}));
  EXPECT_TRUE(fails("2 * sqr(x)", {"column 5", "Did you mean 'sqrt'"}));
  EXPECT_TRUE(fails("2 x", {"column 3", "'*'"}));
  EXPECT_TRUE(fails("(1 + x", {"column 7", "')'"}));
  EXPECT_TRUE(fails("sin(1, 2)", {"takes 1 argument, not 2"}));
  EXPECT_TRUE(fails("0 < x < 1", {"&&"}));
  EXPECT_TRUE(fails("0,5", {"decimal point"}));
  EXPECT_TRUE(fails("1 / 0", {"finite"}));
  EXPECT_TRUE(fails(".nan", {"finite"}));
  EXPECT_TRUE(fails("x; exit(1)", {"column 2"}));
  EXPECT_TRUE(fails(std::string(100, '(') + "1", {"64 deep"}));
  EXPECT_TRUE(fails(std::string(20'000, '1'), {"10,000 characters"}));
  std::string sum;
  for (int term = 0; term < 500; ++term) sum += "x + ";
  EXPECT_TRUE(fails(sum + "pj + " + sum + "1",
                    {"in '...+ x + x + x + x + x + x + x + pj + x + x + x + x + x + x + x...' at column 2001"}));
  EXPECT_TRUE(fails("2 " + sum + "1", {"before 'x + x + x + x + x + x + x + x ...'."}));
}

TEST(Expression, KnowsHowItDependsOnVariables) {
  for (const char* text : {"sin(x)", "x * (2 - T) / 3", "if(x > 0, T, -T)"}) {
    EXPECT_TRUE(scope.parse(text).is_linear()) << text;
  }
  for (const char* text : {"T * T", "1 / T", "T^4", "if(T > 0, 1, 0)", "abs(T)"}) {
    EXPECT_FALSE(scope.parse(text).is_linear()) << text;
  }
  EXPECT_FALSE(scope.parse("sin(x)").uses_solution());
  EXPECT_TRUE(scope.parse("1 + sin(T_x)").uses(Variable::Kind::gradient));
}

TEST(Expression, ParametersBuildOnEachOther) {
  const Deck deck = Deck::parse("good: {a: 2, λ: a^3}\ntaken: {T: 1}\nodd: {a b: 1}", "d.yaml");
  EXPECT_EQ(scope.with_parameters(deck["good"]).parse("λ / a").constant(), 4);
  EXPECT_TRUE(fails_with([&] { scope.with_parameters(deck["taken"]); }, {"d.yaml:2", "already"}));
  EXPECT_TRUE(fails_with([&] { Scope().with_parameters(deck["taken"]).with_field("T", 1); }, {"d.yaml:2", "already"}));
  EXPECT_TRUE(fails_with([&] { scope.with_parameters(deck["odd"]); }, {"d.yaml:3", "letters"}));
}

TEST(Evaluator, MapsManyPointsInPlace) {
  std::vector<double> points;
  for (int i = 0; i < 301; ++i) points.insert(points.end(), {std::floor(0.25 * i), 0.01 * i});
  std::vector<double> mapped = points;
  Evaluator({scope.parse("x + sin(2 * x) * T"), scope.parse("T - sin(2 * x)")}, {"x", "T"})(mapped, mapped);
  for (std::size_t i = 0; i < points.size(); i += 2) {
    EXPECT_DOUBLE_EQ(mapped[i], points[i] + std::sin(2 * points[i]) * points[i + 1]);
    EXPECT_DOUBLE_EQ(mapped[i + 1], points[i + 1] - std::sin(2 * points[i]));
  }
}

TEST(Formulas, NumbersAndNamesStayOutOfTheSource) {
  Scope names = scope;
  names.constants["secret"] = 5;
  const Formulas first = Formulas().factor("f", names.parse("secret * (2 * 3 - T^4)"));
  const Formulas second = Formulas().factor("f", names.parse("0.1*(0.1-T**4)"));
  EXPECT_EQ(first.source(), second.source());
  EXPECT_EQ(first.numbers(), (std::vector<double>{5, 6}));
}

}  // namespace
}  // namespace kiln
