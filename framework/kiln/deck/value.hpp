#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/index.hpp"

namespace kiln {

namespace internal {
struct DeckNode;
}

/// What stands at one key of a deck, which may be nothing: a cheap handle that knows its file, line and key path.
/// Reading it as the wrong type, or when it is absent, throws an InputError that gives all three.
class DeckValue {
 public:
  /// Whether the deck has this key.
  explicit operator bool() const { return node_ != nullptr; }
  bool is_list() const;
  bool is_map() const;

  /// The value at a key of this one. An absent value has only absent keys.
  DeckValue operator[](const std::string& name) const;
  /// This value, after checking that it has no other keys.
  DeckValue only(const std::vector<std::string>& keys) const;
  /// The values at all keys, in the deck's order. An absent value has none.
  std::vector<DeckValue> entries() const;
  /// The values of a list. A single value counts as a list of one.
  std::vector<DeckValue> items() const;
  /// The same, for a list that must have this length.
  std::vector<DeckValue> items(int count) const;

  /// This value, or the given text if it is absent.
  DeckValue otherwise(const std::string& fallback) const;

  std::string text() const;
  std::string choice(const std::vector<std::string>& choices) const;
  bool flag() const;
  /// Finite.
  double number() const;
  Size integer(Size least, Size most) const;
  /// Relative to the deck.
  std::filesystem::path path() const;
  /// On one line, as Deck::with takes it.
  std::string yaml() const;

  /// The last part of the key path.
  const std::string& key() const;
  /// "deck.yaml:12: solver.tolerance"
  std::string where() const;

  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> cause, Values&&... values) const {
    throw InputError("{}: {}", where(), fmt::format(cause, std::forward<Values>(values)...));
  }

  /// Returns what the work returns. An InputError from it gets this value's place in front.
  template <class Work>
  decltype(auto) blame(const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      fail("{}", error.what());
    }
  }

 protected:
  using Node = internal::DeckNode;
  DeckValue(std::shared_ptr<const Node> root, std::string file);

  std::shared_ptr<const Node> node_;
  std::string file_;

 private:
  DeckValue child(const Node* node, const std::string& name) const;
  const Node& present() const;

  std::string key_, key_path_;
  int line_;  // For an absent value, of the nearest one above it.
};

}  // namespace kiln
