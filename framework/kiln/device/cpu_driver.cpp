#include <unistd.h>

#include <cstring>
#include <fstream>

#include "kiln/core/host.hpp"
#include "kiln/device/driver.hpp"

namespace kiln::internal {
namespace {

// The values of these fields for the first processor, one after the other.
std::string cpu_fields(std::initializer_list<const char*> fields) {
  std::ifstream file("/proc/cpuinfo");
  std::string values;
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    for (const char* field : fields) {
      if (line.starts_with(field)) values += line.substr(colon + (values.empty() ? 2 : 1));
    }
  }
  return values;
}

}  // namespace

std::string cpu_identity() {
  return cpu_fields({"vendor_id", "cpu family", "model", "flags", "CPU ", "Features", "cpu\t", "isa"});
}

CpuDriver::CpuDriver() {
  name = cpu_fields({"model name"});
  if (name.empty()) name = "unnamed processor";
  reason = "the CPU was asked for";
  memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

std::shared_ptr<void> CpuDriver::allocate(Size bytes, const std::string& label) { return allocate_host(bytes, label); }

void CpuDriver::copy(void* target, const void* source, Size bytes) { std::memmove(target, source, bytes); }

void CpuDriver::zero(void* target, Size bytes) { std::memset(target, 0, bytes); }

}  // namespace kiln::internal
