#pragma once

#include "kiln/device/cuda_driver.hpp"

namespace kiln::internal {

/// A second stream on a GPU, whose work goes before that of the device's own wherever both are ready. It may be used
/// while work is recorded, if it is joined before the end.
class SideStream {
 public:
  explicit SideStream(Device device);
  ~SideStream();
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;

  CUstream handle() const { return stream_; }
  /// Makes the GPU the thread's current one.
  void make_current() const { gpu().api(); }
  /// Later work on this stream follows what the device has queued so far.
  void fork() const { follow(gpu().queue(), stream_); }
  /// The other way round.
  void join() const { follow(stream_, gpu().queue()); }

 private:
  const CudaDriver& gpu() const { return static_cast<const CudaDriver&>(device_.driver()); }
  void follow(CUstream leader, CUstream follower) const;

  Device device_;
  CUstream stream_ = nullptr;
  CUevent mark_ = nullptr;
};

}  // namespace kiln::internal
