#pragma once

#include <array>
#include <bit>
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

  /// Has room for so many keys before it grows.
  explicit KeyTable(Size expected = 0) : slots_(std::bit_ceil<std::size_t>(2 * expected + 16)) {
    keys_.reserve(expected);
  }

  /// The key's number, and whether it is new.
  std::pair<Index, bool> insert(const Key& key) {
    if (3 * keys_.size() >= 2 * slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(hash_of(key));
    Slot& slot = slots_[place_of(key, hash)];
    if (slot.number != absent) return {slot.number, false};
    slot = {hash, static_cast<Index>(keys_.size())};
    keys_.push_back(key);
    return {slot.number, true};
  }

  Index find(const Key& key) const { return slots_[place_of(key, hash_of(key))].number; }
  const std::vector<Key>& keys() const { return keys_; }

  /// Nearly every look-up misses the cache. Announcing several keys first lets those waits overlap.
  void prefetch(const Key& key) const { __builtin_prefetch(&slots_[wrap(hash_of(key))]); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Index number = absent;
  };

  std::size_t wrap(std::uint32_t place) const { return place & (slots_.size() - 1); }

  std::size_t place_of(const Key& key, std::uint32_t hash) const {
    for (std::size_t place = wrap(hash);; place = wrap(place + 1)) {
      const Slot& slot = slots_[place];
      if (slot.number == absent || (slot.hash == hash && keys_[slot.number] == key)) return place;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != absent) slots_[place_of(keys_[slot.number], slot.hash)] = slot;
    }
  }

  std::vector<Key> keys_;
  std::vector<Slot> slots_;
};

}  // namespace kiln::internal
