#include "kiln/device/gpu_limits.hpp"

#include <string>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

struct Architecture {
  const char* name;
  int multiprocessors, shared_kib_per_block, shared_kib, threads, blocks;
};

// From the table of compute capabilities in the CUDA C++ Programming Guide.
constexpr Architecture architectures[] = {
    {"sm_70", 80, 96, 96, 2048, 32},      // V100
    {"sm_75", 40, 64, 64, 1024, 16},      // T4
    {"sm_80", 108, 163, 164, 2048, 32},   // A100
    {"sm_86", 84, 99, 100, 1536, 16},     // A40
    {"sm_87", 16, 163, 164, 1536, 16},    // Jetson AGX Orin
    {"sm_89", 142, 99, 100, 1536, 24},    // L40
    {"sm_90", 132, 227, 228, 2048, 32},   // H100, H200
    {"sm_100", 148, 227, 228, 2048, 32},  // B200
    {"sm_103", 148, 227, 228, 2048, 32},  // B300
    {"sm_120", 170, 99, 100, 1536, 24},   // RTX 5090
};

}  // namespace

GpuLimits GpuLimits::of(std::string_view architecture) {
  std::vector<std::string> names;
  for (const Architecture& known : architectures) {
    if (architecture == known.name) {
      return {known.multiprocessors, known.shared_kib_per_block * 1024, known.shared_kib * 1024, known.threads,
              known.blocks};
    }
    names.emplace_back(known.name);
  }
  throw InputError("Unknown GPU architecture '{}'. {}", architecture, internal::suggest(architecture, names));
}

}  // namespace kiln
