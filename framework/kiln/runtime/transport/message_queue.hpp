#pragma once

#include <memory>
#include <span>

#include "kiln/comm/communicator.hpp"
#include "kiln/device/device.hpp"

namespace kiln::internal {

struct Message {
  int rank;
  void* data;
  Size bytes;
};

/// Communication that is queued on the device like a kernel, so that the host never waits for it, and it can be
/// recorded. Ranks must queue matching work in one order.
class MessageQueue {
 public:
  enum class Reduction { sum_of_doubles, sum_of_int32, sum_of_int64, largest_int64 };

  virtual ~MessageQueue() = default;

  virtual void exchange(std::span<const Message> sent, std::span<const Message> received) = 0;
  /// Over all ranks, entry by entry. `to` may be `from`.
  virtual void all_reduce(const void* from, void* to, Size count, Reduction reduction) = 0;
};

/// Collective. If NCCL cannot be loaded or started, all ranks throw an Error that says why.
std::shared_ptr<MessageQueue> nccl_queue(const Communicator& ranks, const Device& device);
/// For the test device: MPI calls that take their turn in its queue.
std::shared_ptr<MessageQueue> test_queue(const Communicator& ranks, const Device& device);

}  // namespace kiln::internal
