#include "kiln/deck/tables.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kiln/deck/csv.hpp"
#include "kiln/deck/deck.hpp"
#include "kiln/deck/evaluator.hpp"
#include "kiln/deck/formulas.hpp"
#include "tests/support/errors.hpp"

namespace kiln::internal {
namespace {

using kiln::testing::fails_with;
using namespace std::string_literals;

std::vector<double> numbers_in(const std::string& text, const CsvOptions& options = {}) {
  std::vector<double> numbers;
  for (const TableRow& row : csv_rows(text, "k.csv", options)) numbers.insert(numbers.end(), {row.argument, row.value});
  return numbers;
}

Scope scope_with(const std::string& tables) {
  const Deck deck = Deck::parse("parameters: {hot: 800}\ntables: " + tables, "d.yaml");
  const Scope scope = Scope::of_points(1).with_parameters(deck["parameters"]).with_field("T", 1);
  return with_tables(scope, Communicator(), deck["tables"]);
}

TEST(Csv, ReadsWhatSpreadsheetsSave) {
  std::string wide = "\xFF\xFE";
  for (const char letter : "T\tk\r\n-20\t54.5\r\n1200\t0.027\r\n"s) wide += {letter, '\0'};
  for (const std::string& text : {
           "-20,54.5\n1200,0.027"s,
           "\xEF\xBB\xBF-20,54.5\r\n1200,2.7E-02\r\n"s,
           "T [\xB0"
           "C];k\r-20;54,5\r1200;0,027\r"s,
           "sep=;\r\nT;k\r\n-20,0;54,5\r\n1.200,0;2,7E-02\r\n;\r\n;\r\n"s,
           "\"T, in C\",\"k; \"\"dry\"\"\nin W/mK\"\n\"-20\",\"54,5\"\n\"1200\",\"0,027\"\n"s,
           "Steel 1.4301,,\n,,\n,T,k\n,C,W/mK\n,-20,54.5,measured\n,\"1,200\",0.027,\n"s,
           "T;k\n\u221220;54,5\n1\u202F200;0,027\n"s,
           "T;k\n-20;54.5\n1'200;0.027\n"s,
           "# from a 12\" plate, 1, 2\n  -20   54.5\n\n# hot\n  1200.  .027  \n"s,
           "-20, 54.5\n1200,\t0.027\n"s,
           wide,
       }) {
    EXPECT_EQ(numbers_in(text), (std::vector<double>{-20, 54.5, 1200, 0.027})) << text;
  }
}

TEST(Csv, ChoosesColumnsByHeadingOrNumber) {
  const std::string sheet = "T,density,k\n20,7850,54\n800,7600,27\n,7500,\n";
  EXPECT_EQ(numbers_in(sheet, {{"T", "k"}}), (std::vector<double>{20, 54, 800, 27}));
  EXPECT_EQ(numbers_in(sheet, {{"3", "1"}}), (std::vector<double>{54, 20, 27, 800}));
  EXPECT_TRUE(fails_with([&] { numbers_in(sheet); }, {"k.csv:2", "3 columns", "columns:"}));
  EXPECT_TRUE(fails_with([&] { numbers_in(sheet, {{"T", "densty"}}); }, {"Did you mean 'density'"}));
  EXPECT_TRUE(fails_with([&] { numbers_in(sheet, {{"1", "4"}}); }, {"columns 1 to 3"}));
  EXPECT_TRUE(fails_with([&] { numbers_in(sheet, {{"1", "2"}}); }, {"k.csv:4", "column 1", "nothing"}));
}

TEST(Csv, NeverGuessesBetweenThousandsAndDecimals) {
  for (const char* text : {"20,54\n\"1,200\",27\n", "20;54\n1.200;27\n", "20\t54\n1,200\t27\n"}) {
    EXPECT_TRUE(fails_with([&] { numbers_in(text); }, {"k.csv:2", "1200", "1.2", "decimal: comma"})) << text;
  }
  EXPECT_EQ(numbers_in("20;54\n1.200;27\n", {.decimal = ','})[2], 1200);
  EXPECT_EQ(numbers_in("20;54\n1.200;27\n", {.decimal = '.'})[2], 1.2);
  EXPECT_EQ(numbers_in("20;54\n1,200;27\n")[2], 1.2);
  EXPECT_EQ(numbers_in("20,54\n1.200,27\n")[2], 1.2);
}

TEST(Csv, NamesTheLineOfAMistake) {
  const auto fails = [](const std::string& text, std::initializer_list<std::string> phrases) {
    return fails_with([&] { LookupTable(csv_rows(text, "k.csv")); }, phrases);
  };
  EXPECT_TRUE(fails("\"T\nin C\",k\n2O,54\n800,27\n", {"k.csv:3", "'2O'"}));
  EXPECT_TRUE(fails("20,54\n400,#N/A\n800,27\n", {"k.csv:2", "#N/A"}));
  EXPECT_TRUE(fails("20,54\n400,nan\n", {"k.csv:2", "finite"}));
  EXPECT_TRUE(fails("20;54,5\n400;27.5\n", {"k.csv:2", "decimal comma"}));
  EXPECT_TRUE(fails("20,54\n800,27,5\n", {"k.csv:2", "3 columns"}));
  EXPECT_TRUE(fails("20,54\n20,27\n", {"k.csv:2", "repeated"}));
  EXPECT_TRUE(fails("20,54\n900,20\n800,27\n", {"k.csv:3", "800 follows 900"}));
  EXPECT_TRUE(fails("T,k\n20,54\n", {"at least 2 rows"}));
  EXPECT_TRUE(fails("", {"no line has two numbers"}));
  EXPECT_TRUE(fails("PK\x03\x04", {"Save the sheet as CSV"}));
}

TEST(Csv, AnyTextGivesRowsOrAnInputError) {
  std::mt19937 random(19);
  const std::string letters = "0112233,,;;..\"\"\n\n\r\t -'e#";
  int read = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(random() % 24, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    try {
      EXPECT_FALSE(csv_rows(text, "k.csv").empty()) << text;
      ++read;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("k.csv")) << error.what();
    }
  }
  EXPECT_GT(read, 10);
}

TEST(Tables, AgreeWithALinearSearch) {
  std::mt19937 random(19);
  std::uniform_real_distribution<double> unit;
  for (int count = 2; count < 40; ++count) {
    std::vector<TableRow> rows{{-3, 1}};
    while (std::ssize(rows) < count) rows.push_back({rows.back().argument + 1e-3 + unit(random), unit(random)});
    const LookupTable table(count % 2 == 0 ? rows : std::vector(rows.rbegin(), rows.rend()));
    for (int r = 0; r < count; ++r) {
      EXPECT_EQ(table(rows[r].argument), rows[r].value);
      if (r == 0) continue;
      const double share = unit(random);
      EXPECT_NEAR(table(std::lerp(rows[r - 1].argument, rows[r].argument, share)),
                  std::lerp(rows[r - 1].value, rows[r].value, share), 1e-11);
    }
    EXPECT_EQ(table(-1e300), 1);
    EXPECT_EQ(table(1e300), rows.back().value);
    EXPECT_TRUE(std::isnan(table(std::nan(""))));
  }
}

TEST(Tables, AreFunctionsOfExpressions) {
  const Scope scope = scope_with("{k: [[20, 54], [hot, 28]], c: [[0, 0], [100, 1]]}");
  EXPECT_DOUBLE_EQ(scope.parse("2 * k(hot / 2 + 10)").constant().value(), 82);
  double value = 50;
  Evaluator({scope.parse("k(x) - c(x) + c(k(x))")}, {"x"})({&value, 1}, {&value, 1});
  EXPECT_DOUBLE_EQ(value, 53 - 0.5 + 0.53);
  EXPECT_TRUE(scope.parse("k(x) * T").is_linear());
  EXPECT_FALSE(scope.parse("k(T)").is_linear());
  const Scope other = scope_with("{secret: [[1, 2], [3, 4], [5, 6]]}");
  EXPECT_EQ(Formulas().factor("f", scope.parse("k(T)")).source(),
            Formulas().factor("f", other.parse("secret(T)")).source());

  EXPECT_TRUE(fails_with([&] { scope.parse("k"); }, {"write k(...)"}));
  EXPECT_TRUE(fails_with([&] { scope.parse("k(T, x)"); }, {"takes 1 argument"}));
  EXPECT_TRUE(fails_with([&] { other.parse("secrt(T)"); }, {"Did you mean 'secret'"}));
  EXPECT_TRUE(fails_with([] { scope_with("{sin: [[0, 0], [1, 1]]}"); }, {"tables.sin", "already a function"}));
  EXPECT_TRUE(fails_with([] { scope_with("{k: k.csv}"); }, {"tables.k", "{file: NAME.csv}"}));
  EXPECT_TRUE(fails_with([] { scope_with("{k: {file: none.csv}}"); }, {"tables.k", "none.csv", "No such file"}));
}

}  // namespace
}  // namespace kiln::internal
