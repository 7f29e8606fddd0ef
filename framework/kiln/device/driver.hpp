#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kiln/core/host.hpp"
#include "kiln/device/device.hpp"

namespace kiln::internal {

/// What a backend does for a Device.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Null if there is not enough.
  virtual std::shared_ptr<void> allocate(Size bytes, const std::string& label) = 0;
  virtual std::shared_ptr<void> allocate_on_host(Size bytes, const std::string& label) {
    return allocate_host(bytes, label);
  }
  virtual std::shared_ptr<void> allocate_pinned(Size bytes, const std::string& label) = 0;
  /// Told when an array's copy on one side goes out of date.
  virtual void mark_stale(void* /*data*/, Size /*bytes*/, Side /*side*/) {}
  /// Runs a kernel that is host code. The test device keeps it, to run at its place in the queue. Not for GPUs.
  virtual void queue_kernel(std::function<void()> kernel) { kernel(); }  // NOLINT(performance-unnecessary-value-param)
  virtual void copy(void* target, const void* source, Size bytes) = 0;
  virtual void zero(void* target, Size bytes) = 0;
  virtual void synchronize() = 0;
  virtual Event event() = 0;
  virtual Recording record(std::function<void()> work) = 0;
  /// Whether a launch that is queued now goes into a CUDA graph, which may also be the caller's own.
  virtual bool is_captured() const { return false; }

  Backend backend = Backend::cpu;
  /// Whether device memory is apart from the host's, and work is queued: true of a GPU and of the test device.
  bool has_own_memory = false;
  std::string name, reason, architecture;
  GpuLimits limits;
  Size memory_bytes = 0;
  Size serial = 0;  ///< The same on all ranks that use the same GPU.
  int ordinal = 0;  ///< The GPU's number among those that this process sees.
  int ranks_per_gpu = 0, visible_gpus = 0;
  void* stream = nullptr;
  Size bytes_in_use = 0, peak_bytes = 0;
  Size waits = 0;  ///< How often the host has called Device::synchronize, as each transfer of an array does.
  Size event_waits = 0;
};

class CpuDriver : public Driver {
 public:
  CpuDriver();

  std::shared_ptr<void> allocate(Size bytes, const std::string& label) override;
  std::shared_ptr<void> allocate_pinned(Size bytes, const std::string& label) override {
    return allocate(bytes, label);
  }
  void copy(void* target, const void* source, Size bytes) override;
  void zero(void* target, Size bytes) override;
  void synchronize() override {}
  Event event() override {
    return {[] {}, [] {}};
  }
  Recording record(std::function<void()> work) override { return Recording(std::move(work)); }
};

/// Runs a kernel of the CPU backend. The test device runs it later, so it must capture by value.
template <class Kernel>
void run_on_cpu(const Device& device, const Kernel& kernel) {
  device.driver().has_own_memory ? device.driver().queue_kernel(kernel) : kernel();
}

/// The model and instruction sets of this rank's CPU: all that decides what -march=native means.
std::string cpu_identity();

/// The GPU of the stream, or without one the GPU whose turn it is among the ranks of the node. If there is none to
/// use, an InputError says why, in words that can follow "Cannot use the CUDA backend: ".
std::shared_ptr<Driver> open_gpu(int rank_on_node, void* stream);

}  // namespace kiln::internal
