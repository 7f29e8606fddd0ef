#include "kiln/deck/deck.hpp"

#include <gtest/gtest.h>

#include "kiln/core/system.hpp"
#include "kiln/deck/expression.hpp"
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

// With a byte-order mark.
std::string utf16(const std::u16string& text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + text) {
    const char low = static_cast<char>(unit), high = static_cast<char>(unit >> 8);
    bytes += {is_big_endian ? high : low, is_big_endian ? low : high};
  }
  return bytes;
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
  const std::string json =
      "{\n\t\"app\":\"heat\", \"mesh\": {\"box\": {\"elements\": [6, 4]}},\n \"solver\": {\"tolerance\": 1e-10}, "
      "\"r\\u00e9gion\": -2.0}";
  for (const std::string& text :
       {replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "\r"), "\xEF\xBB\xBF" + plain, replaced(plain, "  ", "\t"),
        replaced(plain, " ", "\u00A0"), replaced(plain, "-2", "\u22122"), replaced(plain, "1e-10", "'1.0D-10'"),
        replaced(plain, "6", "\"+6.0\""), "---\n" + plain + "...\n", latin1, replaced(latin1, " ", "\xA0"),
        "\xEF\xBB\xBF" + latin1, plain + "# 20 \xB0\x43, caf\xE9", replaced(plain, "heat", "he\u200Bat"), json}) {
    EXPECT_TRUE(differences(parse(plain), parse(text)).empty()) << text;
  }
}

TEST(Deck, ReadsUtf16WithTabsAndAnyLineEnds) {
  for (const bool is_big_endian : {false, true}) {
    // One byte of 三 is that of a tab, and one of 不 that of a CR.
    const Deck deck = parse(utf16(u"a:\r\t三不𝜅: “é, b”\r\n\tc: −2\n", is_big_endian));
    EXPECT_EQ(deck["a"]["三不𝜅"].text(), "é, b");
    EXPECT_EQ(deck["a"]["c"].number(), -2);
    EXPECT_EQ(deck["a"]["c"].where(), "cases/d.yaml:3: a.c");
    EXPECT_TRUE(fails_with([&] { parse(utf16(u"a: 1\rb: \x01", is_big_endian)); }, {"d.yaml:2", "U+0001"}));
  }
}

TEST(Deck, TypographicSyntaxIsYamls) {
  for (const std::string straight :
       {"a: {\"b\": \"max(x, 1)\", c: ['1', \"2\"]}  # note: \"open\nd: \"e: f\"\n", "{\"a\":\"b\",\"c\":[\"d\"]}",
        "---\na:\n  - &b \"c, d\"\n  - - 'e, f' \n    - *b\ng: &h 5\n", "a: \"if(x < 1,\n  2, 3)\"\nb: >-\n  c\n",
        "a: 'it''s'\nb: \"2\\\" pipe\"\n"}) {
    const std::string expected = parse(straight).resolved();
    for (const std::string& typed :
         {replaced(replaced(straight, "\"", "”"), "'", "’"), replaced(replaced(straight, " \"", " “"), " '", " ‘"),
          replaced(straight, "-", "−")}) {
      EXPECT_EQ(parse(typed).resolved(), expected) << typed;
    }
    EXPECT_EQ(replaced(parse(replaced(straight, " ", "\u202F")).resolved(), "\u202F", " "), expected);
  }
  EXPECT_EQ(parse(plain).with("app\u00A0=“a, b”")["app"].text(), "a, b");
}

TEST(Deck, ExpressionsMayHaveTypographicMinusSignsAndSpaces) {
  const Deck deck = parse("parameters: {d\xE9\x62it: 5}\na: −débit\u00A0−\u00A01e−1");
  EXPECT_EQ(Scope().with_parameters(deck["parameters"]).number(deck["a"]), -5.1);
  EXPECT_TRUE(fails_with([] { Scope().with_parameters(parse("a−b: 1")); }, {"only letters"}));
}

TEST(Deck, NamesStayAsTyped) {
  const auto expect_kept = [](const std::string& name, const std::string& written) {
    const Deck deck = parse(fmt::format("{0}: {0}\nlist: [{0}]", written));
    for (const Deck& read : {deck, parse(deck.resolved()), deck.with("list=[" + deck[name].yaml() + "]")}) {
      EXPECT_EQ(read.entries()[0].key(), name) << written;
      EXPECT_EQ(read.entries()[0].text(), name) << written;
      EXPECT_EQ(read["list"].items()[0].text(), name) << written;
    }
  };
  for (const std::string name : {"paroi d’entrée", "the “hot” wall", "wall ‘A’", "−x\u00A0face"}) {
    for (const char* form : {"{}", "'{}'", "\"{}\"", "‘{}’", "“{}”"}) {
      expect_kept(name, fmt::format(fmt::runtime(form), name));
    }
  }
  expect_kept("“A”", "\"“A”\"");
  EXPECT_EQ(parse("a: {l’eau: 1}").with("a.l'eau=2")["a"].yaml(), "{l’eau: 2}");
}

TEST(Deck, APathIsAsTypedUnlessOnlyItsPlainSpellingExists) {
  const internal::TemporaryFolder folder;
  const DeckValue file = Deck::parse("file: l’eau.msh", folder / "d.yaml")["file"];
  EXPECT_EQ(file.path(), folder / "l’eau.msh");
  internal::write_whole_file(folder / "l'eau.msh", "");
  EXPECT_EQ(file.path(), folder / "l'eau.msh");
  internal::write_whole_file(folder / "l’eau.msh", "");
  EXPECT_EQ(file.path(), folder / "l’eau.msh");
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
