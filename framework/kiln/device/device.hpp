#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "kiln/core/index.hpp"
#include "kiln/device/gpu_limits.hpp"

namespace kiln {

class Communicator;
namespace internal {
class Driver;
}

enum class Backend { automatic, cpu, cuda };

/// Which of an array's two copies is meant.
enum class Side { host, device };

/// "auto", "cpu" or "cuda"
std::string to_string(Backend backend);

/// A mark in the device's queue.
class Event {
 public:
  Event() = default;
  Event(std::function<void()> record, std::function<void()> wait)
      : record_(std::move(record)), wait_(std::move(wait)) {}

  /// Moves the mark to the end of the work queued so far.
  void record() const { record_(); }
  /// Returns when the work before the mark is done. Later work may still be running.
  void wait() const { wait_(); }

 private:
  std::function<void()> record_, wait_;
};

/// A sequence of launches, copies and zeroings that is queued again as one: a CUDA graph on a GPU.
class Recording {
 public:
  Recording() = default;
  explicit Recording(std::function<void()> replay) : replay_(std::move(replay)) {}

  explicit operator bool() const { return static_cast<bool>(replay_); }
  void replay() const { replay_(); }

 private:
  std::function<void()> replay_;
};

/// Where this rank's kernels run: a cheap, shared handle. A GPU does its work in order, on one stream, and behind the
/// host. The CPU does it at once.
class Device {
 public:
  /// The CPU.
  Device();
  /// Collective. The ranks of a node take its GPUs in turn, unless a cudaStream_t is given, which decides the GPU.
  Device(const Communicator& ranks, Backend wanted, void* stream = nullptr);
  explicit Device(std::shared_ptr<internal::Driver> driver) : driver_(std::move(driver)) {}

  /// Never `automatic`.
  Backend backend() const;
  bool is_gpu() const { return backend() != Backend::cpu; }
  /// "NVIDIA H100 80GB HBM3", or the CPU's model.
  const std::string& name() const;
  /// One line for people.
  std::string description() const;
  /// Why this backend was taken.
  const std::string& reason() const;
  /// "sm_90". Empty for the CPU.
  const std::string& architecture() const;
  /// The CPU has no multiprocessors.
  const GpuLimits& limits() const;
  /// The width of the host's SIMD registers, as kernels compiled for it will find them.
  static int simd_bytes();
  /// The most ranks that share one GPU.
  int ranks_per_gpu() const;
  /// The cudaStream_t. Null for the CPU.
  void* stream() const;

  /// Uninitialised memory, aligned to 64 bytes. If there is not enough, the error names the label.
  std::shared_ptr<void> allocate(Size bytes, const std::string& label, Side side = Side::device) const;
  /// Page-locked host memory, which a GPU copies to and from while the host goes on.
  std::shared_ptr<void> allocate_pinned(Size bytes, const std::string& label) const;
  /// Device memory that `allocate` has handed out on this rank: now, and at most.
  Size bytes_in_use() const;
  Size peak_bytes() const;

  /// Queues a copy between any two places. Wait before the host reads the target or changes the source.
  void copy(void* target, const void* source, Size bytes) const;
  /// Queues the zeroing of device memory.
  void zero(void* target, Size bytes) const;
  /// Waits for all queued work.
  void synchronize() const;

  Event event() const;

  /// Records the work without doing it. It must only queue: it may not wait, nor make an array move between sides.
  /// A GPU calls it once, now, and keeps the arguments of its launches. The CPU keeps it and calls it on each replay.
  Recording record(std::function<void()> work) const;

  internal::Driver& driver() const { return *driver_; }

 private:
  std::shared_ptr<internal::Driver> driver_;
};

/// Uninitialised, page-locked host values, for staging messages and reading results without stopping the GPU.
template <class T>
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  PinnedBuffer(const Device& device, Size size, const std::string& label)
      : memory_(device.allocate_pinned(size * Size{sizeof(T)}, label)), size_(size) {}

  Size size() const { return size_; }
  T* data() const { return static_cast<T*>(memory_.get()); }
  std::span<T> span() const { return {data(), static_cast<std::size_t>(size_)}; }

 private:
  std::shared_ptr<void> memory_;
  Size size_ = 0;
};

}  // namespace kiln
