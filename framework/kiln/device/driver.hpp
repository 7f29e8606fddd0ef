#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kiln/device/device.hpp"

namespace kiln::internal {

/// What a backend does for a Device.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Null if there is not enough.
  virtual std::shared_ptr<void> allocate(Size bytes, const std::string& label) = 0;
  virtual std::shared_ptr<void> allocate_pinned(Size bytes, const std::string& label) = 0;
  virtual void copy(void* target, const void* source, Size bytes) = 0;
  virtual void zero(void* target, Size bytes) = 0;
  virtual void synchronize() = 0;
  virtual Event event() = 0;
  virtual Recording record(std::function<void()> work) = 0;

  Backend backend = Backend::cpu;
  std::string name, reason, architecture;
  GpuLimits limits;
  Size memory_bytes = 0;
  Size serial = 0;  ///< The same on all ranks that use the same GPU.
  int ranks_per_gpu = 0;
  void* stream = nullptr;
  Size bytes_in_use = 0, peak_bytes = 0;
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

/// The model and instruction sets of this rank's CPU: all that decides what -march=native means.
std::string cpu_identity();

/// The GPU of the stream, or without one the GPU whose turn it is among the ranks of the node. If there is none to
/// use, an InputError says why, as a clause.
std::shared_ptr<Driver> open_gpu(int rank_on_node, void* stream);

}  // namespace kiln::internal
