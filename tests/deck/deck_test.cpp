#include "kiln/deck/deck.hpp"

#include <gtest/gtest.h>

#include "tests/support/errors.hpp"

namespace kiln {
namespace {

using testing::fails_with;

const std::string plain = "app: heat\nmesh:\n  box: {elements: [6, 4]}\nsolver:\n  tolerance: 1e-10\nrégion: -2\n";

Deck parse(const std::string& text) { return Deck::parse(text, "cases/d.yaml"); }

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  for (auto at = text.find(old_part); at != std::string::npos; at = text.find(old_part, at + new_part.size())) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

TEST(Deck, GivesTypedValuesAndDefaults) {
  const Deck deck = parse(plain + "on: Yes\nfile: ../a b.msh\n");
  EXPECT_EQ(deck["mesh"]["box"]["elements"].items(2)[1].integer(1, 9), 4);
  EXPECT_EQ(deck["solver"]["tolerance"].otherwise("1").number(), 1e-10);
  EXPECT_EQ(deck["time"]["end"].otherwise("3").number(), 3);
  EXPECT_TRUE(deck["on"].flag());
  EXPECT_EQ(deck["file"].path(), "cases/../a b.msh");
}

TEST(Deck, ErrorsGiveFileLineAndCause) {
  EXPECT_TRUE(fails_with([] { parse("a: 1\nsolver:\n  tolerence: 1")["solver"].only({"max_iterations", "tolerance"}); },
                         {"cases/d.yaml:3: solver.tolerence", "Did you mean 'tolerance'"}));
  EXPECT_TRUE(fails_with([] { parse(plain + "solver: {}"); }, {"d.yaml:7", "'solver' is repeated", "line 4"}));
  EXPECT_TRUE(fails_with([] { parse("\ndegree: 2.5")["degree"].integer(1, 16); }, {"d.yaml:2: degree", "whole"}));
  EXPECT_TRUE(fails_with([] { parse(plain)["solver"]["x"].text(); }, {"d.yaml:4: solver.x", "missing"}));
  EXPECT_TRUE(fails_with([] { parse("a:\nb: 1")["a"].otherwise("1").number(); }, {"d.yaml:1", "nothing"}));
  EXPECT_TRUE(fails_with([] { parse(plain)["app"]["x"]; }, {"d.yaml:1: app", "expected keys"}));
  for (const std::string bad : {".nan", ".inf", "nan", "1e999", "0,5", "1 m", "0x10", "--1", "''"}) {
    EXPECT_TRUE(fails_with([&] { parse("step: " + bad)["step"].number(); }, {"d.yaml:1: step", "finite number"}));
  }
}

TEST(Deck, ExplainsYamlsTraps) {
  EXPECT_TRUE(fails_with([] { parse("a: {flux: if(x > 0, -1, 2)}"); }, {"d.yaml:1", "quotes"}));
  EXPECT_TRUE(fails_with([] { parse("map: [max(x, 1), y]"); }, {"quotes"}));
  EXPECT_TRUE(fails_with([] { parse("a: {k: 0,5}"); }, {"decimal point"}));
  EXPECT_TRUE(fails_with([] { parse("a: {k:5}"); }, {"with a space"}));
  EXPECT_TRUE(fails_with([] { parse("a:\n  b: 1\n\tc: 2"); }, {"d.yaml:3", "tabs"}));
  EXPECT_TRUE(fails_with([] { parse("a: 1\n---\nb: 1"); }, {"d.yaml:3", "second"}));
  EXPECT_TRUE(fails_with([] { parse("a: \"open\nb: 1\n"); }, {"not valid YAML"}));
  EXPECT_TRUE(fails_with([] { parse("# only this"); }, {"empty"}));
  EXPECT_TRUE(fails_with([] { parse(", a"); }, {"not valid YAML"}));
}

TEST(Deck, ReadsTheSameHoweverItWasSaved) {
  const std::string latin1 = replaced(plain, "é", "\xE9");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : latin1) utf16 += {letter, '\0'};
  const std::string json =
      "{\n\t\"app\":\"heat\", \"mesh\": {\"box\": {\"elements\": [6, 4]}},\n \"solver\": {\"tolerance\": 1e-10}, "
      "\"r\\u00e9gion\": -2.0}";
  for (const std::string& text :
       {replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "\r"), "\xEF\xBB\xBF" + plain, replaced(plain, "  ", "\t"),
        replaced(plain, " ", "\u00A0"), replaced(plain, "-2", "\u22122"), replaced(plain, "1e-10", "'1.0D-10'"),
        replaced(plain, "6", "\"+6.0\""), "---\n" + plain + "...\n", latin1, utf16, json}) {
    EXPECT_TRUE(differences(parse(plain), parse(text)).empty()) << text;
  }
}

TEST(Deck, ExpandsAliasesWithinLimits) {
  const Deck deck = parse("a: &steel {k: 1, c: 2}\nb: {k: 3, <<: *steel}");
  EXPECT_EQ(deck["b"].yaml(), "{k: 3, c: 2}");

  std::string doubling = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 30; ++i) doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_TRUE(fails_with([&] { parse(doubling); }, {"at most 100,000 values"}));
  EXPECT_TRUE(fails_with([] { parse("a: &a [*a]"); }, {"alias"}));
  EXPECT_TRUE(fails_with([] { parse("a: " + std::string(1000, '[')); }, {"32 deep"}));
  EXPECT_TRUE(fails_with([] { parse(std::string(2 << 20, '#')); }, {"at most 1.0 MiB"}));
}

TEST(Deck, AssignmentsReplaceAddAndRemove) {
  const Deck before = parse(plain + "sweep: {mesh.refine: [0]}");
  const Deck after = before.with("mesh.box.elements.1=5")
                         .with("solver={max_iterations: 3}")
                         .with("walls.inner wall.flux=if(x >= 1, 2, 3)")
                         .with("app=null")
                         .with("time.end=null")
                         .with("sweep.mesh.refine=[0, 1]");
  std::string listing;
  for (const auto& [path, was, is] : differences(before, after)) listing += fmt::format("{}|{}|{}\n", path, was, is);
  EXPECT_EQ(listing,
            "app|heat|\nmesh.box.elements.1|4|5\nsolver.tolerance|1e-10|\nsolver.max_iterations||3\n"
            "sweep.mesh.refine|[0]|[0, 1]\nwalls||{inner wall: {flux: \"if(x >= 1, 2, 3)\"}}\n");
  EXPECT_TRUE(differences(after, parse(after.resolved())).empty());

  EXPECT_TRUE(fails_with([&] { after["solver"].only({}); }, {"d.yaml (--set): solver.max_iterations"}));
  EXPECT_TRUE(fails_with([&] { before.with("degree"); }, {"key.path=VALUE"}));
  EXPECT_TRUE(fails_with([&] { before.with("app.x=1"); }, {"--set app.x=1", "single value"}));
  EXPECT_TRUE(fails_with([&] { before.with("mesh.box.elements.2=1"); }, {"list of 2"}));
}

TEST(ParallelDeck, AllRanksLearnThatTheFileCannotBeRead) {
  const Communicator ranks;
  EXPECT_TRUE(fails_with([&] { Deck::read(ranks, "absent.yaml"); }, {"absent.yaml", "No such file"}));
  EXPECT_TRUE(fails_with([&] { Deck::read(ranks, KILN_SOURCE_DIR); }, {"directory"}));
}

}  // namespace
}  // namespace kiln
