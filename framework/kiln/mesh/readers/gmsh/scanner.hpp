#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kiln/core/error.hpp"
#include "kiln/core/index.hpp"
#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::gmsh {

/// Reads the words and numbers of a Gmsh file, and says where it was when something is wrong.
class Scanner {
 public:
  explicit Scanner(const std::filesystem::path& path);

  Size size() const { return std::ssize(bytes_); }

  /// Numbers that follow are binary, beginning on the next line, until the section ends.
  void begin_binary();

  /// Empty at the end of the file.
  std::string_view word();
  /// Without the spaces round it.
  std::string_view rest_of_line();
  /// Whether the next word is this one, which is then passed.
  bool accept(std::string_view expected);
  /// Likewise for a negative 64-bit integer.
  bool accept_negative();
  /// In text, nothing may be left on the line.
  void end_line(std::string_view of_what);
  void end_section(std::string_view name);
  void skip_section(std::string_view name);

  /// A 32-bit integer. `what` names it in an error.
  int integer(std::string_view what);
  /// A 64-bit integer that is not negative.
  Size tag(std::string_view what);
  double real(std::string_view what);
  /// How many items follow. A count for which the rest of the file is too short is an error.
  Size count(std::string_view items, bool is_32_bits = false);

  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> text, Values&&... values) const {
    throw InputError("{}: {}", position(), fmt::format(text, std::forward<Values>(values)...));
  }

 private:
  template <class T>
  T number(std::string_view what);
  std::string position() const;

  std::string name_, bytes_;
  std::size_t at_ = 0, last_ = 0;  // Where the next thing to read starts, and the last one.
  bool is_binary_ = false, has_binary_ = false;
};

}  // namespace kiln::internal::gmsh
