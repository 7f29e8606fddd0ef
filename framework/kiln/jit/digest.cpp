#include "kiln/jit/digest.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

namespace kiln::internal {

Digest Digest::of(const std::vector<std::string_view>& parts) {
  std::vector<XXH128_hash_t> hashes;
  hashes.reserve(parts.size());
  for (const std::string_view part : parts) hashes.push_back(XXH3_128bits(part.data(), part.size()));
  const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  Digest digest;
  fmt::format_to(digest.digits.data(), "{:016x}{:016x}", hash.high64, hash.low64);
  return digest;
}

}  // namespace kiln::internal
