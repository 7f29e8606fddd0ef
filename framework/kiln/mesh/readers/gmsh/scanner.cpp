#include "kiln/mesh/readers/gmsh/scanner.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace kiln::internal::gmsh {
namespace {

bool is_space(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }

}  // namespace

Scanner::Scanner(const std::filesystem::path& path) : name_(path.string()) {
  // Looks at the file's start first, so that a large file of another kind costs nothing.
  if (const std::string start = start_of(path); !start.starts_with('$')) {
    throw InputError("{}:1: This is not a Gmsh mesh, which starts with $MeshFormat.{}", name_,
                     hint_at_kind(path, start));
  }
  bytes_ = read_bytes(path);
  at_ = bytes_.size() - without_byte_order_mark(bytes_).size();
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

bool Scanner::accept_negative() {
  const std::size_t before = at_;
  if (number<Size>("a count") < 0) return true;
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

std::string Scanner::position() const {
  if (has_binary_) return fmt::format("{}, byte {}", name_, last_);
  return fmt::format("{}:{}", name_, line_at(bytes_, last_));
}

}  // namespace kiln::internal::gmsh
