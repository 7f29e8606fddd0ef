#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::internal {

/// A 128-bit hash, as hexadecimal digits.
struct Digest {
  std::array<char, 32> digits{};

  /// Each part is hashed on its own, so {"ab", "c"} and {"a", "bc"} differ.
  static Digest of(const std::vector<std::string_view>& parts);

  std::string text() const { return {digits.begin(), digits.end()}; }
  auto operator<=>(const Digest&) const = default;
};

}  // namespace kiln::internal
