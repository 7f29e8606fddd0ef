#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/deck/value.hpp"

namespace kiln {

/// A whole YAML or JSON deck: a cheap, unchanging handle.
class Deck : public DeckValue {
 public:
  /// Rank 0 reads the file, and all ranks parse it. Collective.
  static Deck read(const Communicator& ranks, const std::filesystem::path& file);
  /// `file` is what errors name, and what paths are relative to.
  static Deck parse(const std::string& text, const std::filesystem::path& file);

  /// A copy with one "key.path=VALUE" applied. The value is YAML; `null` removes the key. Items of a list are numbered
  /// from 0.
  Deck with(const std::string& assignment) const;

  std::filesystem::path file() const { return file_; }
  /// As YAML, with assignments applied and aliases expanded.
  std::string resolved() const;

 private:
  Deck(std::shared_ptr<const Node> root, std::string name) : DeckValue(std::move(root), std::move(name)) {}
};

struct DeckDifference {
  std::string key_path;
  std::string before, after;  ///< As YAML; empty where the key is absent.
};

/// What differs, apart from layout, the order of keys and the spelling of numbers.
std::vector<DeckDifference> differences(const Deck& before, const Deck& after);

}  // namespace kiln
