#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kiln/jit/digest.hpp"

namespace kiln::internal {

/// Entries on disk, one file for each key. Any number of processes may share the folder without locks: an entry appears
/// whole, by a rename, and one that fails its checksum counts as missing.
class Cache {
 public:
  /// An empty folder means the default of JitOptions::cache_folder.
  explicit Cache(const std::string& folder);

  const std::filesystem::path& folder() const { return folder_; }

  std::optional<std::string> read(const Digest& key) const;
  /// Returns why the entry could not be stored, or nothing.
  [[nodiscard]] std::string write(const Digest& key, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace kiln::internal
