#pragma once

#include <functional>
#include <memory>

#include "kiln/device/device.hpp"

namespace kiln::internal {

/// A second stream on a GPU, whose work goes before that of the device's own wherever both are ready. It may be used
/// while work is recorded, if it is joined before the end. A CPU has none, and does all work in the order of the calls.
class SideStream {
 public:
  /// One that is never beside anything, as on a CPU.
  SideStream() = default;
  explicit SideStream(const Device& device);

  /// Later work on this stream follows what the device has queued so far.
  void fork() const;
  /// What the call queues on the device goes to this stream.
  void queue(const std::function<void()>& work) const;
  /// Later work on the device follows what this stream has queued so far.
  void join() const;

  /// The same two for any cudaStream_t of the same GPU in the place of this one.
  void fork(void* other) const;
  void join(void* other) const;

 private:
  class OnGpu;
  std::shared_ptr<OnGpu> gpu_;
};

}  // namespace kiln::internal
