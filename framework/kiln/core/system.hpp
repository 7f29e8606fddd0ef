// Files, folders and programs, as compilers need them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::internal {

/// The variable's value, or the fallback if it is unset or empty.
std::string environment(const char* variable, const std::string& fallback = "");

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> read_whole_file(const std::filesystem::path& path);
/// Makes the folders above it too.
void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

/// A private folder under $TMPDIR, removed with all it holds at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// A file that a program should have left here.
  std::string read(const std::string& name) const;
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

class Program {
 public:
  struct Result {
    bool succeeded = false;
    std::string output;  ///< Standard output and standard error.
  };

  /// The first of these paths, or names on $PATH, that can be run.
  static std::optional<Program> find(const std::vector<std::string>& candidates);

  const std::filesystem::path& path() const { return path_; }
  /// Its real path, size and date, which tell one version from another without starting it.
  std::string identity() const;

  /// Runs it without a shell, with its temporary files in the folder, which is also the default working folder.
  /// Settings are "VARIABLE=value". Throws if it cannot start or is killed.
  Result run(const std::vector<std::string>& arguments, const TemporaryFolder& folder,
             std::vector<std::string> settings = {}, const std::filesystem::path& working_folder = {}) const;

 private:
  explicit Program(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace kiln::internal
