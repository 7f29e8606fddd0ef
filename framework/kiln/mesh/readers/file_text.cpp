#include "kiln/mesh/readers/file_text.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "kiln/core/error.hpp"

namespace kiln::internal {

std::string read_bytes(const std::filesystem::path& path, std::size_t most) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("Cannot read the mesh {}: {}.", path.string(), error.message());
  std::string bytes(std::min(size, most), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError("Cannot read the mesh {}: {}.", path.string(), std::strerror(errno));
  }
  return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string start_of(const std::filesystem::path& path) {
  constexpr std::size_t start_bytes = 4096;
  const std::string bytes = read_bytes(path, start_bytes);
  const std::string_view text = without_byte_order_mark(bytes);
  return std::string(text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n"))));
}

std::string_view hint_at_kind(const std::filesystem::path& path, std::string_view start) {
  if (path.extension() == ".geo") return " It is a geometry: mesh it with gmsh -3, or -2 for a surface.";
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return " It is in UTF-16: save it as UTF-8.";
  if (start.starts_with("\x1f\x8b")) return " It is compressed: unpack it with gunzip.";
  return start.empty() ? " It is empty." : "";
}

Size line_at(std::string_view text, std::size_t offset) {
  const char line_end = text.find('\n') == std::string::npos ? '\r' : '\n';
  return 1 + std::ranges::count(text.substr(0, offset), line_end);
}

std::string upper_case(std::string_view text) {
  std::string capitals(text);
  for (char& letter : capitals)
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return capitals;
}

std::string quote(std::string_view word) {
  if (word.empty()) return "the end of the file";
  constexpr std::size_t longest = 30;
  std::string text(word.substr(0, longest));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return fmt::format("'{}{}'", text, word.size() > longest ? "..." : "");
}

}  // namespace kiln::internal
