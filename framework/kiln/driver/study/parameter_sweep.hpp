#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/deck/deck.hpp"

namespace kiln::internal {

/// The cases of a deck's `sweep`: every combination of its keys' values, with the last key changing fastest.
class ParameterSweep {
 public:
  /// `launched` ranks run each case, unless the sweep has the key `ranks`.
  ParameterSweep(const Deck& deck, int launched);

  int size() const { return size_; }
  const std::vector<std::string>& keys() const { return keys_; }

  /// A case's value of keys()[key].
  const DeckValue& value(int index, int key) const { return values_[key][position(index, key)]; }
  /// "degree=2 mesh.refine=1"
  std::string label(int index) const;
  int ranks(int index) const;
  Deck deck(int index) const;

  /// The case that differs only in having this key's previous value.
  std::optional<int> previous(int index, int key) const;

 private:
  int stride(int key) const;
  int position(int index, int key) const { return index / stride(key) % static_cast<int>(values_[key].size()); }
  /// A case's value of one of the keys that are the sweep's own and not the deck's.
  std::optional<DeckValue> own_value(int index, const std::string& name) const;

  Deck base_;
  int launched_, size_ = 1;
  std::vector<std::string> keys_;
  std::vector<std::vector<DeckValue>> values_;  ///< [key][position]
};

}  // namespace kiln::internal
