#include "kiln/device/side_stream.hpp"

#ifdef KILN_HAS_CUDA

#include <limits>
#include <utility>

#include "kiln/device/cuda_driver.hpp"

namespace kiln::internal {

class SideStream::OnGpu {
 public:
  explicit OnGpu(Device device) : device_(std::move(device)), own_(gpu().queue()) {
    constexpr int highest_priority = std::numeric_limits<int>::min();  // CUDA clamps it to what the GPU has.
    check(gpu().api().cuStreamCreateWithPriority(&side_, CU_STREAM_NON_BLOCKING, highest_priority),
          "make a CUDA stream");
    check(gpu().api().cuEventCreate(&mark_, CU_EVENT_DISABLE_TIMING), "make a CUDA event");
  }
  ~OnGpu() {
    gpu().api().cuEventDestroy(mark_);
    gpu().api().cuStreamDestroy(side_);
  }
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;

  void fork() const { follow(own_, side_); }
  void join() const { follow(side_, own_); }
  void fork(void* other) const { follow(own_, static_cast<CUstream>(other)); }
  void join(void* other) const { follow(static_cast<CUstream>(other), own_); }

  void queue(const std::function<void()>& work) const {
    gpu().stream = side_;
    try {
      work();
    } catch (...) {
      gpu().stream = own_;
      throw;
    }
    gpu().stream = own_;
  }

 private:
  CudaDriver& gpu() const { return static_cast<CudaDriver&>(device_.driver()); }

  // A wait is for the event as it stands at the call, so one event serves every time.
  void follow(CUstream leader, CUstream follower) const {
    check(gpu().api().cuEventRecord(mark_, leader), "record a CUDA event");
    check(gpu().api().cuStreamWaitEvent(follower, mark_, 0), "order two CUDA streams");
  }

  Device device_;
  CUstream own_, side_ = nullptr;
  CUevent mark_ = nullptr;
};

SideStream::SideStream(const Device& device) : gpu_(device.is_gpu() ? std::make_shared<OnGpu>(device) : nullptr) {}

void SideStream::fork() const {
  if (gpu_) gpu_->fork();
}

void SideStream::queue(const std::function<void()>& work) const { gpu_ ? gpu_->queue(work) : work(); }

void SideStream::join() const {
  if (gpu_) gpu_->join();
}

void SideStream::fork(void* other) const {
  if (gpu_) gpu_->fork(other);
}

void SideStream::join(void* other) const {
  if (gpu_) gpu_->join(other);
}

}  // namespace kiln::internal

#else

namespace kiln::internal {

SideStream::SideStream(const Device& /*device*/) {}
void SideStream::fork() const {}
void SideStream::queue(const std::function<void()>& work) const { work(); }
void SideStream::join() const {}
void SideStream::fork(void* /*other*/) const {}
void SideStream::join(void* /*other*/) const {}

}  // namespace kiln::internal

#endif
