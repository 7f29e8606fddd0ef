#include <gtest/gtest.h>

#include <random>

#include "tests/deck/exercise.hpp"

namespace kiln {
namespace {

TEST(Deck, DamagedDecksAreReadOrRefused) {
  const std::string sound =
      "app: heat # note\nmesh:\n  box: {elements: [6, 4]}\nsteel: &s {k: \"if(x < 1, T^2, -1e3)\"}\n"
      "foam: {<<: *s, c: 2 * (1 + sin(x))}\nlist:\n  - 'a'\n  - b\n";
  const std::string pieces = "{}[](),:&*!|>-?'\"\\#%\t\r\n .e0^=\xC3\xFF";
  std::mt19937 random(1);
  constexpr int trials = 3000;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = sound;
    for (int edit = 0; edit <= trial % 4; ++edit) {
      const std::size_t at = random() % text.size(), cut = random() % 3;
      text.replace(at, cut, 1, pieces[random() % pieces.size()]);
    }
    ASSERT_NO_THROW(accepted += testing::exercise(text)) << text;
  }
  EXPECT_GT(accepted, trials / 10);
  EXPECT_LT(accepted, trials * 9 / 10);
}

}  // namespace
}  // namespace kiln
