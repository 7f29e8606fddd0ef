#include "kiln/mesh/readers/gmsh/scanner.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

namespace kiln::internal::gmsh {
namespace {

constexpr std::string_view spaces = " \t\r\n", byte_order_mark = "\xef\xbb\xbf";

bool is_space(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }

// Looks at the file's start first, so that a large file of another kind costs nothing.
void require_gmsh(const std::filesystem::path& path, std::string_view start) {
  if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
  start.remove_prefix(std::min(start.size(), start.find_first_not_of(spaces)));
  if (start.starts_with('$')) return;
  std::string_view hint;
  if (start.empty()) hint = " It is empty.";
  if (start.starts_with("\x1f\x8b")) hint = " It is compressed: unpack it with gunzip.";
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) hint = " It is in UTF-16: save it as UTF-8.";
  if (path.extension() == ".geo") hint = " It is a geometry: mesh it with gmsh -3, or -2 for a surface.";
  throw InputError("{}:1: This is not a Gmsh mesh, which starts with $MeshFormat.{}", path.string(), hint);
}

}  // namespace

Scanner::Scanner(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("Cannot read the mesh {}: {}.", name_, error.message());
  std::ifstream file(path, std::ios::binary);
  constexpr std::size_t start_bytes = 4096;
  for (const std::size_t end : {std::min(size, start_bytes), size}) {
    const std::size_t begin = bytes_.size();
    bytes_.resize(end);
    if (!file.read(bytes_.data() + begin, static_cast<std::streamsize>(end - begin))) {
      throw InputError("Cannot read the mesh {}: {}.", name_, std::strerror(errno));
    }
    require_gmsh(path, bytes_);
  }
  if (bytes_.starts_with(byte_order_mark)) at_ = byte_order_mark.size();
}

void Scanner::begin_binary() {
  at_ = std::min(bytes_.find('\n', at_), bytes_.size() - 1) + 1;
  is_binary_ = has_binary_ = true;
}

std::string_view Scanner::word() {
  while (at_ < bytes_.size() && is_space(bytes_[at_])) ++at_;
  const std::size_t begin = at_;
  while (at_ < bytes_.size() && !is_space(bytes_[at_])) ++at_;
  if (at_ > begin) last_ = begin;
  return std::string_view(bytes_).substr(begin, at_ - begin);
}

std::string_view Scanner::rest_of_line() {
  const std::size_t end = std::min(bytes_.find_first_of("\r\n", at_), bytes_.size());
  std::string_view line = std::string_view(bytes_).substr(at_, end - at_);
  at_ = end;
  while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
  while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
  return line;
}

bool Scanner::accept(std::string_view expected) {
  const std::size_t before = at_;
  if (word() == expected) return true;
  at_ = before;
  return false;
}

void Scanner::end_line(std::string_view of_what) {
  if (is_binary_) return;
  if (const std::string_view rest = rest_of_line(); !rest.empty()) {
    fail("Expected the line to end after {}, but found {}. Is a count or a number missing before it?", of_what,
         quote(rest));
  }
}

void Scanner::end_section(std::string_view name) {
  is_binary_ = false;
  if (const std::string_view found = word(); found != fmt::format("$End{}", name)) {
    fail("Expected $End{}, but found {}. The section does not agree with its counts.", name, quote(found));
  }
}

void Scanner::skip_section(std::string_view name) {
  at_ = bytes_.find(fmt::format("$End{}", name), at_);
  if (at_ == std::string::npos) fail("The section {} has no end. Is the file cut short?", quote(name));
  word();
}

template <class T>
T Scanner::number(std::string_view what) {
  T value{};
  if (is_binary_) {
    last_ = at_;
    if (bytes_.size() - at_ < sizeof value) fail("Expected {}, but found {}.", what, quote(""));
    std::memcpy(&value, &bytes_[at_], sizeof value);
    at_ += sizeof value;
    return value;
  }
  const std::string_view text = word();
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (error != std::errc() || stop != end) fail("Expected {}, but found {}.", what, quote(text));
  return value;
}

int Scanner::integer(std::string_view what) { return number<int>(what); }

double Scanner::real(std::string_view what) { return number<double>(what); }

Size Scanner::tag(std::string_view what) {
  const Size value = number<Size>(what);
  if (value < 0) fail("Expected {}, but found {}.", what, value);
  return value;
}

Size Scanner::count(std::string_view items, bool is_32_bits) {
  const Size value = is_32_bits ? number<int>("a count") : number<Size>("a count");
  const auto left = static_cast<Size>(bytes_.size() - at_);
  constexpr Size least_item_bytes = 2;  // A digit and a space.
  if (value < 0 || value > left / least_item_bytes) {
    fail("There cannot be {} {} in the {} bytes that are left. Is the file cut short?", value, items, left);
  }
  return value;
}

std::string Scanner::quote(std::string_view word) {
  if (word.empty()) return "the end of the file";
  constexpr std::size_t longest = 30;
  std::string text(word.substr(0, longest));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return fmt::format("'{}{}'", text, word.size() > longest ? "..." : "");
}

std::string Scanner::position() const {
  if (has_binary_) return fmt::format("{}, byte {}", name_, last_);
  const char line_end = bytes_.find('\n') == std::string::npos ? '\r' : '\n';
  return fmt::format("{}:{}", name_, 1 + std::ranges::count(std::string_view(bytes_).substr(0, last_), line_end));
}

}  // namespace kiln::internal::gmsh
