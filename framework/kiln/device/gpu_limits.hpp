#pragma once

#include <string_view>

namespace kiln {

/// What a GPU offers a kernel. All but the count of multiprocessors follows from the architecture.
struct GpuLimits {
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;
  int shared_bytes_per_multiprocessor = 0;  ///< Each block takes up to 1 KiB of it for the driver.
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int threads_per_block = 1024;
  int registers_per_multiprocessor = 65536;
  int registers_per_thread = 255;
  int warp_threads = 32;

  /// The limits of an architecture such as "sm_90", with the multiprocessors of its best-known card. Needs no GPU.
  static GpuLimits of(std::string_view architecture);
};

}  // namespace kiln
