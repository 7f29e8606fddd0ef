#pragma once

#include <string>

#include "kiln/device/device.hpp"

namespace kiln::internal {

/// The device that a kernel is compiled for, which need not be present.
struct Target {
  bool is_gpu;
  /// The doubles in a SIMD register: so many elements are worked on side by side. A GPU thread has one.
  int lanes;
  GpuLimits limits;

  static Target of(const Device& device) {
    return {device.is_gpu(), device.is_gpu() ? 1 : Device::simd_bytes() / static_cast<int>(sizeof(double)),
            device.limits()};
  }
  static Target of(const std::string& architecture) { return {true, 1, GpuLimits::of(architecture)}; }
};

}  // namespace kiln::internal
