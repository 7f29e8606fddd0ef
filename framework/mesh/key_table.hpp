#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// Stirs a value into a hash: one round of SplitMix64.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash += value + 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return hash ^ hash >> 31;
}

/// Up to four vertex ids, padded with -1.
using Key = std::array<GlobalIndex, 4>;

constexpr std::uint64_t hash_of(const Key& key) { return mix(mix(mix(mix(0, key[0]), key[1]), key[2]), key[3]); }

/// Numbers keys in the order in which they first come. It is a flat hash table, since there are tens of millions.
class KeyTable {
 public:
  static constexpr Index absent = -1;

  /// The key's number, and whether it is new.
  std::pair<Index, bool> insert(const Key& key) {
    if (2 * keys_.size() >= slots_.size()) grow();
    Index& number = slots_[slot_of(key)];
    if (number != absent) return {number, false};
    keys_.push_back(key);
    return {number = static_cast<Index>(keys_.size() - 1), true};
  }

  Index find(const Key& key) const { return slots_[slot_of(key)]; }
  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::size_t slot_of(const Key& key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_of(key) & mask;
    while (slots_[slot] != absent && keys_[slots_[slot]] != key) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    slots_.assign(4 * slots_.size(), absent);
    keys_.reserve(slots_.size() / 2);
    for (Index number = 0; number < std::ssize(keys_); ++number) slots_[slot_of(keys_[number])] = number;
  }

  std::vector<Key> keys_;
  std::vector<Index> slots_ = std::vector<Index>(16, absent);
};

}  // namespace kiln::internal
