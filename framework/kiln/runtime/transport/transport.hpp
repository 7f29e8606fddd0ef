#pragma once

#include <memory>
#include <string>

#include "kiln/core/log.hpp"
#include "kiln/runtime/transport/message_queue.hpp"

namespace kiln::internal {

/// How values in device memory travel between ranks.
struct Transport {
  /// Collective. `wanted` is "auto", "nccl", "mpi" or "staged", and matters only for several GPUs. A path is tried out
  /// before it is taken. If it fails, "auto" goes on to the next one, and any other choice is an InputError.
  static Transport choose(const std::string& wanted, const Communicator& ranks, const Device& device, const Log& log);

  /// Whether work on all ranks can be recorded, and the host run ahead of it.
  bool only_queues() const { return name == "none" || queue; }
  bool is_staged() const { return name == "staged"; }
  /// "staged (NCCL: ranks share a GPU; ...)"
  std::string description() const { return reason.empty() ? name : name + " (" + reason + ")"; }

  /// One of those three, or "none" on one rank.
  std::string name;
  /// Why "auto" passed over the faster paths.
  std::string reason;
  /// Null if the host calls MPI for each message.
  std::shared_ptr<MessageQueue> queue;
};

}  // namespace kiln::internal
