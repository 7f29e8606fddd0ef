#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/jit/source.hpp"

namespace kiln::internal {

/// A translation unit: a source with every file that it includes. Kiln finds the files itself and numbers them, so that
/// all compilers see the same ones, and see the very bytes that the cache's key covers.
class Unit {
 public:
  struct File {
    std::string name, text;
  };
  static constexpr const char* main_name = "source.cpp";
  static constexpr const char* object_name = "linked.o";

  /// An #include that leads nowhere becomes an #error, which counts only if the preprocessor gets to it.
  explicit Unit(const Source& source);

  const Source& source() const { return source_; }

  /// The texts that go into the cache's key. Paths are left out, so that moving a file compiles nothing again.
  std::vector<std::string_view> contents() const;

  /// What to give a compiler: the main file, with the epilogue appended, and then the headers. Messages about them
  /// name the real paths and lines.
  std::vector<File> files(const std::string& epilogue) const;
  /// Writes those files, and the linked object file if there is one.
  void write(const std::filesystem::path& folder, const std::string& epilogue) const;

 private:
  struct Origin {
    std::string path;
    bool embedded = false;
  };

  std::string with_includes_resolved(std::string_view text, const Origin& origin);
  std::string resolve(std::string_view operand, const Origin& origin);
  int add_embedded(const std::filesystem::path& name);
  int add_from_disk(const std::filesystem::path& path);
  int add(const Origin& origin, std::string_view text);

  Source source_;
  std::string preamble_;
  std::vector<File> headers_;  ///< Each named by its real path. Its index is its number in the #include lines.
};

}  // namespace kiln::internal
