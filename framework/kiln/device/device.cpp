#include "kiln/device/device.hpp"

#include <algorithm>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/error.hpp"
#include "kiln/core/host.hpp"
#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/device/test_driver.hpp"

namespace kiln {
namespace {

using internal::Driver;
using internal::format_bytes;

std::shared_ptr<Driver> open_cpu() {
  if (internal::environment("KILN_TEST_DEVICE") == "1") return std::make_shared<internal::TestDriver>();
  return std::make_shared<internal::CpuDriver>();
}

// Collective.
std::shared_ptr<Driver> open_gpus(const Communicator& ranks, void* stream) {
  const Communicator node = ranks.node();
  std::shared_ptr<Driver> gpu;
  ranks.agree([&] {
    try {
      gpu = internal::open_gpu(node.rank(), stream);
    } catch (const InputError& obstacle) {
      if (ranks.rank() == 0) throw;
      throw InputError("on rank {}, {}", ranks.rank(), obstacle.what());
    }
  });
  // Ranks that share a GPU have the same serial number.
  const std::vector<Size> serials = node.all_gather(std::vector{gpu->serial});
  gpu->ranks_per_gpu = ranks.max(static_cast<int>(std::ranges::count(serials, gpu->serial)));
  return gpu;
}

[[noreturn]] void out_of_memory(const std::string& kind, Size bytes, const std::string& label,
                                const std::string& remedy) {
  throw Error("Out of {} memory: '{}' needs {}. {}, a coarser mesh or a lower degree.", kind, label,
              format_bytes(bytes), remedy);
}

}  // namespace

std::string to_string(Backend backend) {
  return backend == Backend::automatic ? "auto" : backend == Backend::cpu ? "cpu" : "cuda";
}

Device::Device() : driver_(std::make_shared<internal::CpuDriver>()) {}

Device::Device(const Communicator& ranks, Backend wanted, void* stream) {
  if (wanted == Backend::cpu) {
    driver_ = open_cpu();
    return;
  }
  try {
    driver_ = open_gpus(ranks, stream);
    driver_->reason = wanted == Backend::cuda ? "CUDA was asked for" : "every rank has a GPU";
  } catch (const InputError& obstacle) {
    if (wanted == Backend::cuda || stream != nullptr) {
      throw InputError("Cannot use the CUDA backend: {}. The backend 'cpu' needs no GPU.", obstacle.what());
    }
    driver_ = open_cpu();
    driver_->reason = obstacle.what();
  }
}

Backend Device::backend() const { return driver_->backend; }
const std::string& Device::name() const { return driver_->name; }
const std::string& Device::reason() const { return driver_->reason; }
const std::string& Device::architecture() const { return driver_->architecture; }
const GpuLimits& Device::limits() const { return driver_->limits; }
int Device::ranks_per_gpu() const { return driver_->ranks_per_gpu; }
void* Device::stream() const { return driver_->stream; }
Size Device::bytes_in_use() const { return driver_->bytes_in_use; }
Size Device::peak_bytes() const { return driver_->peak_bytes; }

std::string Device::description() const {
  if (!is_gpu()) {
    return fmt::format("{} ({}-bit SIMD{})", name(), 8 * simd_bytes(), driver_->has_own_memory ? ", test device" : "");
  }
  return fmt::format("{} ({}, {} multiprocessors, {})", name(), architecture(), limits().multiprocessors,
                     format_bytes(driver_->memory_bytes));
}

int Device::simd_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx")) return 32;
#endif
  return 16;
}

std::shared_ptr<void> Device::allocate(Size bytes, const std::string& label, Side side) const {
  const bool on_gpu = is_gpu() && side == Side::device;
  std::shared_ptr<void> memory =
      side == Side::device ? driver_->allocate(bytes, label) : driver_->allocate_on_host(bytes, label);
  if (!memory && !on_gpu) out_of_memory("host", bytes, label, "Use more nodes");
  if (!memory) {
    out_of_memory("GPU", bytes, label,
                  fmt::format("This rank holds {} of the card's {}. Use more GPUs", format_bytes(bytes_in_use()),
                              format_bytes(driver_->memory_bytes)));
  }
  if (driver_->has_own_memory && side == Side::host) return memory;
  driver_->bytes_in_use += bytes;
  driver_->peak_bytes = std::max(driver_->peak_bytes, driver_->bytes_in_use);
  return {memory.get(), [driver = driver_, memory, bytes](void*) { driver->bytes_in_use -= bytes; }};
}

std::shared_ptr<void> Device::allocate_pinned(Size bytes, const std::string& label) const {
  std::shared_ptr<void> memory = driver_->allocate_pinned(bytes, label);
  if (!memory) out_of_memory("page-locked host", bytes, label, "Use more nodes");
  return memory;
}

void Device::copy(void* target, const void* source, Size bytes) const {
  if (bytes > 0 && target != source) driver_->copy(target, source, bytes);
}

void Device::zero(void* target, Size bytes) const {
  if (bytes > 0) driver_->zero(target, bytes);
}

void Device::synchronize() const {
  ++driver_->waits;
  driver_->synchronize();
}

Event Device::event() const {
  const Event mark = driver_->event();
  const auto wait = [mark, driver = driver_] {
    ++driver->event_waits;
    mark.wait();
  };
  return {[mark] { mark.record(); }, wait};
}

Recording Device::record(std::function<void()> work) const { return driver_->record(std::move(work)); }

}  // namespace kiln
