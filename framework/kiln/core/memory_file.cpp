#include "kiln/core/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "kiln/core/error.hpp"

namespace kiln::internal {

MemoryFile::MemoryFile(const std::string& name) : descriptor_(memfd_create("kiln", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw Error("Cannot load {}: {}.", name, std::strerror(errno));
  // Descriptor numbers are reused. So each file spells /proc/PID/fd/N differently: the bits of a counter become
  // redundant "/" and "./".
  static std::atomic<unsigned long> files = 0;
  std::error_code ignored;
  path_ = std::filesystem::canonical("/proc/self", ignored) / "fd/";
  for (unsigned long bits = ++files; bits != 0; bits /= 2) path_ += bits % 2 == 1 ? "./" : "/";
  path_ += std::to_string(descriptor_);
}

MemoryFile::~MemoryFile() { close(descriptor_); }

}  // namespace kiln::internal
