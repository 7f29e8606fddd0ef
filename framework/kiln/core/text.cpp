#include "kiln/core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <numeric>

namespace kiln::internal {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& choices) {
  if (choices.empty()) return "There are none to choose from.";
  const auto distance = [&](const std::string& choice) { return edit_distance(unknown, choice); };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  const bool is_close = 2 * distance(nearest) <= std::max(unknown.size(), nearest.size());
  return fmt::format("{}The choices are: {}.", is_close ? fmt::format("Did you mean '{}'? ", nearest) : "",
                     join(choices));
}

std::string format_bytes(Size bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, units[unit]);
}

std::string format_count(Size count) {
  // fmt groups the digits of unsigned numbers only.
  const auto bits = static_cast<std::uint64_t>(count);
  return fmt::format("{}{}", count < 0 ? "-" : "", fmt::group_digits(count < 0 ? -bits : bits));
}

}  // namespace kiln::internal
