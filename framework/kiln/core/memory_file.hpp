#pragma once

#include <string>

namespace kiln::internal {

/// A file that is only in memory, so that a rank can load a library with no file system to write to or run from.
class MemoryFile {
 public:
  explicit MemoryFile(const std::string& name);
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  /// No other file of this process has had it, so dlopen takes this one for new.
  const std::string& path() const { return path_; }

 private:
  int descriptor_;
  std::string path_;
};

}  // namespace kiln::internal
