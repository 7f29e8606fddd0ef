#include "kiln/deck/spelling.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "kiln/core/error.hpp"

namespace kiln::internal {
namespace {

char32_t byte_at(std::string_view bytes, std::size_t at) { return static_cast<unsigned char>(bytes[at]); }

std::u32string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::u32string letters;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const char32_t unit = byte_at(bytes, at + high) << 8 | byte_at(bytes, at + 1 - high);
    if (unit >> 10 == 0x37 && !letters.empty() && letters.back() >> 10 == 0x36) {
      letters.back() = 0x10000 + ((letters.back() & 0x3FF) << 10 | (unit & 0x3FF));
    } else {
      letters += unit;
    }
  }
  return letters;
}

// A byte that starts no UTF-8 sequence is a Latin-1 letter.
std::u32string from_utf8(std::string_view bytes) {
  const auto continues = [](unsigned char byte) { return byte >> 6 == 2; };
  std::u32string letters;
  for (std::size_t at = 0; at < bytes.size();) {
    char32_t letter = byte_at(bytes, at++);
    const std::size_t length = std::countl_one(static_cast<unsigned char>(letter));
    const std::string_view rest = bytes.substr(at, length - 1);
    if (length >= 2 && length <= 4 && rest.size() == length - 1 && std::ranges::all_of(rest, continues)) {
      letter &= 0x7F >> length;
      for (const char byte : rest) letter = letter << 6 | (byte & 0x3F);
      at += rest.size();
    }
    letters += letter;
  }
  return letters;
}

void append_utf8(std::string& text, char32_t letter) {
  const int more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? letter : (0xFF80 >> more | letter >> 6 * more));
  for (int k = more - 1; k >= 0; --k) text += static_cast<char>(0x80 | (letter >> 6 * k & 0x3F));
}

// What a word processor or a web page puts in place of a plain character.
char32_t plain(char32_t letter) {
  constexpr std::u32string_view fancy = U"\r\u00A0\u202F\u2212\u2018\u2019\u201C\u201D", simple = U"\n  -''\"\"";
  const std::size_t at = fancy.find(letter);
  return at == std::u32string_view::npos ? letter : simple[at];
}

bool is_text(char32_t letter) {
  if (letter < ' ') return letter == '\t' || letter == '\n';
  return letter <= 0x10FFFF && letter >> 11 != 0x1B;
}

// YAML forbids tabs in indentation. Their meaning is clear unless other lines are indented with spaces.
std::string without_tabs(std::string text, const std::string& file) {
  int line = 0, tab_line = 0;
  bool has_spaces = false;
  for (std::size_t start = 0; start < text.size(); start = std::min(text.find('\n', start), text.size()) + 1) {
    ++line;
    const std::size_t end = text.find_first_not_of(" \t", start);
    if (end == std::string::npos || text[end] == '\n' || text[end] == '#') continue;
    const std::string_view indentation = std::string_view(text).substr(start, end - start);
    has_spaces = has_spaces || indentation.find(' ') != std::string_view::npos;
    if (tab_line == 0 && indentation.find('\t') != std::string_view::npos) tab_line = line;
  }
  if (tab_line != 0 && has_spaces && !text.starts_with('{')) {
    throw InputError("{}:{}: the deck is indented with both tabs and spaces. Use spaces.", file, tab_line);
  }
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace

std::string clean_text(std::string_view bytes, const std::string& file) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::u32string letters = is_utf16 ? from_utf16(bytes) : from_utf8(bytes);
  std::string text;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    const bool is_invisible = letters[at] == U'\uFEFF' || letters[at] == U'\u200B';
    if (is_invisible || (letters[at] == '\r' && letters[at + 1] == '\n')) continue;
    const char32_t letter = plain(letters[at]);
    if (!is_text(letter)) {
      throw InputError("{}:{}: character U+{:04X} is not text. Save the deck as UTF-8.", file,
                       std::ranges::count(text, '\n') + 1, static_cast<unsigned>(letter));
    }
    append_utf8(text, letter);
  }
  return without_tabs(std::move(text), file);
}

std::optional<double> take_number(std::string_view& text) {
  if (text.find_first_of("0123456789.") != 0) return {};
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.eEdD+-")));
  std::ranges::replace_if(digits, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc::invalid_argument) return {};
  text.remove_prefix(end - digits.data());
  return error == std::errc{} ? value : std::numeric_limits<double>::infinity();
}

std::optional<double> parse_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> size = take_number(text);
  if (!size || !std::isfinite(*size) || text.find_first_not_of(' ') != std::string_view::npos) return {};
  return is_negative ? -*size : *size;
}

}  // namespace kiln::internal
