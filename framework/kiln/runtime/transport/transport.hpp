#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kiln/core/log.hpp"
#include "kiln/runtime/transport/message_queue.hpp"

namespace kiln::internal {

/// How values in device memory travel between ranks.
struct Transport {
  /// What may be asked for. "loopback" is for one rank, which then sends its periodic faces and its sums to itself, by
  /// NCCL on a GPU. The others matter only for several GPUs.
  static std::vector<std::string> choices() { return {"auto", "nccl", "mpi", "staged", "loopback"}; }

  /// Collective. A path is tried out before it is taken. If it fails, "auto" goes on to the next one, and any other
  /// choice is an InputError.
  static Transport choose(const std::string& wanted, const Communicator& ranks, const Device& device, const Log& log);

  bool sends_nothing() const { return name == "none"; }
  bool is_loopback() const { return name == "loopback"; }
  /// Whether work on all ranks can be recorded, and the host run ahead of it.
  bool only_queues() const { return sends_nothing() || queue; }
  bool is_staged() const { return name == "staged"; }
  /// "staged (NCCL: ranks share a GPU; ...)"
  std::string description() const { return reason.empty() ? name : name + " (" + reason + ")"; }

  /// One of the choices but "auto", or "none" on one rank.
  std::string name;
  /// Why "auto" passed over the faster paths.
  std::string reason;
  /// Null if the host calls MPI for each message.
  std::shared_ptr<MessageQueue> queue;
};

}  // namespace kiln::internal
