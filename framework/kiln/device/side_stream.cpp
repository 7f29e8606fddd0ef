#ifdef KILN_HAS_CUDA

#include "kiln/device/side_stream.hpp"

#include <limits>
#include <utility>

namespace kiln::internal {

SideStream::SideStream(Device device) : device_(std::move(device)) {
  constexpr int highest_priority = std::numeric_limits<int>::min();  // CUDA clamps it to what the GPU has.
  check(gpu().api().cuStreamCreateWithPriority(&stream_, CU_STREAM_NON_BLOCKING, highest_priority),
        "make a CUDA stream");
  check(gpu().api().cuEventCreate(&mark_, CU_EVENT_DISABLE_TIMING), "make a CUDA event");
}

SideStream::~SideStream() {
  gpu().api().cuEventDestroy(mark_);
  gpu().api().cuStreamDestroy(stream_);
}

// A wait is for the event as it stands at the call, so one event serves every time.
void SideStream::follow(CUstream leader, CUstream follower) const {
  check(gpu().api().cuEventRecord(mark_, leader), "record a CUDA event");
  check(gpu().api().cuStreamWaitEvent(follower, mark_, 0), "order two CUDA streams");
}

}  // namespace kiln::internal

#endif
