#pragma once

#include "kiln/device/cuda_libraries.hpp"
#include "kiln/device/driver.hpp"

namespace kiln::internal {

/// One GPU and one stream on it. It works in the primary context, which the CUDA runtime uses too.
class CudaDriver : public Driver, public std::enable_shared_from_this<CudaDriver> {
 public:
  CudaDriver(int rank_on_node, CUstream callers_stream);
  ~CudaDriver() override;
  CudaDriver(const CudaDriver&) = delete;
  CudaDriver& operator=(const CudaDriver&) = delete;

  std::shared_ptr<void> allocate(Size bytes, const std::string& label) override;
  std::shared_ptr<void> allocate_pinned(Size bytes, const std::string& label) override;
  void copy(void* target, const void* source, Size bytes) override;
  void zero(void* target, Size bytes) override;
  void synchronize() override;
  Event event() override;
  Recording record(std::function<void()> work) override;
  bool is_captured() const override;

  /// The driver's functions, with this GPU made the thread's current one.
  const CudaLibrary& api() const {
    library_.cuCtxSetCurrent(context_);
    return library_;
  }
  CUstream queue() const { return static_cast<CUstream>(stream); }
  bool is_recording() const { return recording_; }

 private:
  void read_properties();

  const CudaLibrary& library_ = cuda();
  CUdevice card_ = 0;
  CUcontext context_ = nullptr;
  bool owns_stream_ = false, recording_ = false;
};

}  // namespace kiln::internal
