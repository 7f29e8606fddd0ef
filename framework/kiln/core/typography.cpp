#include "kiln/core/typography.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace kiln::internal {

std::string plain_spelling(std::string_view text) {
  using Pair = std::pair<std::string_view, char>;
  static constexpr std::array pairs{Pair{"‘", '\''}, Pair{"’", '\''},     Pair{"“", '"'},      Pair{"”", '"'},
                                    Pair{"−", '-'},  Pair{"\u00A0", ' '}, Pair{"\u202F", ' '}, Pair{"\t", ' '}};
  std::string plain;
  while (!text.empty()) {
    const auto* pair = std::ranges::find_if(pairs, [&](const Pair& each) { return text.starts_with(each.first); });
    plain += pair == pairs.end() ? text.front() : pair->second;
    text.remove_prefix(pair == pairs.end() ? 1 : pair->first.size());
  }
  return plain;
}

}  // namespace kiln::internal
