#include "kiln/driver/study/host_memory.hpp"

#include <malloc.h>

#include <fstream>
#include <string>

namespace kiln::internal {

bool reset_peak_host_bytes() {
  // What earlier work has freed would otherwise still count.
  malloc_trim(0);
  std::ofstream control("/proc/self/clear_refs");
  return static_cast<bool>(control << "5" << std::flush);
}

std::optional<Size> peak_host_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (Size kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return 1024 * kibibytes;
  }
  return {};
}

}  // namespace kiln::internal
