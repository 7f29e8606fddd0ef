#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "kiln/core/threads.hpp"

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

/// Keys are matched side by side in shards, each with a table of its own. This many suit a mesh.
inline int shard_count(Size elements) {
  constexpr Size most = 64;
  return static_cast<int>(std::min({Size{host_threads()}, 1 + elements / piece_size, most}));
}

constexpr int shard_of(const Key& key, int shards) { return static_cast<int>((mix(0, key[0]) >> 32) * shards >> 32); }

/// Numbers keys in the order in which they first come. It is a flat hash table, since there are tens of millions.
class KeyTable {
 public:
  static constexpr Index absent = -1;

  /// Takes `expected` keys without growing.
  explicit KeyTable(Size expected = 0) : buckets_(std::bit_ceil<std::size_t>(2 * expected + 16)) {
    keys_.reserve(expected);
  }

  /// The key's number, and whether it is new.
  std::pair<Index, bool> insert(const Key& key) {
    if (3 * keys_.size() >= 2 * buckets_.size()) grow();  // Linear probing slows down beyond two thirds full.
    const auto hash = static_cast<std::uint32_t>(hash_of(key));
    Bucket& bucket = buckets_[place_of(key, hash)];
    if (bucket.number != absent) return {bucket.number, false};
    bucket = {hash, static_cast<Index>(keys_.size())};
    keys_.push_back(key);
    return {bucket.number, true};
  }

  Index find(const Key& key) const { return buckets_[place_of(key, hash_of(key))].number; }
  const std::vector<Key>& keys() const { return keys_; }

  /// Nearly every look-up misses the cache. Prefetching several keys first lets those waits overlap.
  void prefetch(const Key& key) const { __builtin_prefetch(&buckets_[wrap(hash_of(key))]); }

 private:
  struct Bucket {
    std::uint32_t hash = 0;
    Index number = absent;
  };

  std::size_t wrap(std::uint32_t place) const { return place & (buckets_.size() - 1); }

  std::size_t place_of(const Key& key, std::uint32_t hash) const {
    for (std::size_t place = wrap(hash);; place = wrap(place + 1)) {
      const Bucket& bucket = buckets_[place];
      if (bucket.number == absent || (bucket.hash == hash && keys_[bucket.number] == key)) return place;
    }
  }

  void grow() {
    for (const Bucket& bucket : std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()))) {
      if (bucket.number != absent) buckets_[place_of(keys_[bucket.number], bucket.hash)] = bucket;
    }
  }

  std::vector<Key> keys_;
  std::vector<Bucket> buckets_;
};

}  // namespace kiln::internal
