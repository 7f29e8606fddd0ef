// A deck as plain data. Only tree.cpp sees yaml-cpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

inline constexpr Size max_deck_bytes = 1 << 20, max_deck_values = 100'000;
inline constexpr int max_deck_depth = 32;

struct DeckNode {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string key;   ///< In the map that holds it.
  std::string text;  ///< Of a scalar.
  int line = 0;      ///< 0 if it came from the command line.
  std::vector<DeckNode> children;

  /// The entry with this key as typed, or else with the same plain spelling. Null if there is none.
  const DeckNode* find(std::string_view name) const;
};

/// "deck.yaml:12", or "deck.yaml (--set)" for line 0.
std::string deck_place(const std::string& file, int line);

/// Expands aliases and merge keys, and refuses repeated keys. Without `has_lines`, all of it stands at line 0.
DeckNode parse_yaml(const std::string& text, const std::string& file, bool has_lines = true);

/// Text that parse_yaml reads back.
std::string write_yaml(const DeckNode& node, bool on_one_line);

}  // namespace kiln::internal
