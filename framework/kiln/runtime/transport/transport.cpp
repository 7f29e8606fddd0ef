#include "kiln/runtime/transport/transport.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/device/array.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/runtime/transport/gpu_aware_mpi.hpp"

namespace kiln::internal {
namespace {

using Pass = std::function<void(const Message& sent, const Message& received)>;

// Collective. Each rank passes numbers to the next: enough of them to take the path of a large halo.
void require_delivery(const Communicator& ranks, const Device& device, const Pass& pass) {
  constexpr Size count = 1 << 16, bytes = count * Size{sizeof(Size)};
  const auto numbers_of = [](Size rank) {
    std::vector<Size> numbers(count);
    std::iota(numbers.begin(), numbers.end(), rank * count);
    return numbers;
  };
  const int next = (ranks.rank() + 1) % ranks.size(), previous = (ranks.rank() + ranks.size() - 1) % ranks.size();
  Array<Size> sent, received;
  ranks.agree([&] {
    sent = {device, numbers_of(ranks.rank()), "trial message"};
    received = {device, numbers_of(-1), "trial message"};
  });
  ranks.agree([&] {
    pass({next, sent.modify(Side::device).data(), bytes}, {previous, received.modify(Side::device).data(), bytes});
    if (!std::ranges::equal(received.read(), numbers_of(previous))) {
      throw Error("a trial message from rank {} to rank {} arrived with wrong values", previous, ranks.rank());
    }
  });
}

Transport tried(const std::string& name, std::shared_ptr<MessageQueue> queue, const Communicator& ranks,
                const Device& device) {
  require_delivery(ranks, device,
                   [&](const Message& sent, const Message& received) { queue->exchange({&sent, 1}, {&received, 1}); });
  return {.name = name, .queue = std::move(queue)};
}

Transport gpu_aware_mpi(const Communicator& ranks, const Device& device) {
  const Communicator trial(ranks.handle());
  MPI_Comm_set_errhandler(trial.handle(), MPI_ERRORS_RETURN);
  require_delivery(ranks, device, [&](const Message& sent, const Message& received) {
    const int bytes = static_cast<int>(sent.bytes);
    const int status = MPI_Sendrecv(sent.data, bytes, MPI_BYTE, sent.rank, 0, received.data, bytes, MPI_BYTE,
                                    received.rank, 0, trial.handle(), MPI_STATUS_IGNORE);
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw Error("a trial message failed with {}", text.data());
  });
  return {.name = "mpi"};
}

// These two throw on all ranks. MPI crashes on a pointer that it cannot read, so a trial alone would not do.
void require_gpu_support(const Communicator& ranks, bool if_unknown) {
  if (ranks.all(mpi_claims_gpu_support().value_or(if_unknown))) return;
  throw Error("this MPI does not say that it takes GPU memory");
}

void require_visible_neighbours(const Communicator& ranks, const Device& device) {
  const bool has_other_gpus = ranks.node().size() > device.ranks_per_gpu();
  if (!ranks.any(has_other_gpus && device.driver().visible_gpus == 1)) return;
  throw Error("the ranks of a node cannot see each other's GPUs, as under --gpus-per-task=1");
}

Transport fastest(const Communicator& ranks, const Device& device, const Log& log) {
  std::string of_nccl = "ranks share a GPU";
  try {
    if (device.ranks_per_gpu() == 1) return tried("nccl", nccl_queue(ranks, device), ranks, device);
  } catch (const Error& obstacle) {
    of_nccl = obstacle.what();
    log.notice("NCCL cannot be used ({}), so the host waits for each message between GPUs.", of_nccl);
  }
  Transport transport{.name = "staged", .reason = "NCCL: " + of_nccl};
  try {
    require_gpu_support(ranks, false);
    require_visible_neighbours(ranks, device);
    transport.name = gpu_aware_mpi(ranks, device).name;
  } catch (const Error& obstacle) {
    transport.reason += fmt::format("; MPI: {}", obstacle.what());
  }
  return transport;
}

Transport loopback(const Communicator& ranks, const Device& device) {
  if (ranks.size() > 1) throw InputError("The transport 'loopback' is for one rank, and there are {}.", ranks.size());
  if (!device.driver().has_own_memory) return {.name = "loopback"};
  try {
    return tried("loopback", device.is_gpu() ? nccl_queue(ranks, device) : test_queue(ranks, device), ranks, device);
  } catch (const Error& obstacle) {
    throw InputError("Cannot use the transport 'loopback': {}.", obstacle.what());
  }
}

}  // namespace

Transport Transport::choose(const std::string& wanted, const Communicator& ranks, const Device& device,
                            const Log& log) {
  if (wanted == "loopback") return loopback(ranks, device);
  if (ranks.size() == 1) return {.name = "none"};
  if (!device.driver().has_own_memory) return {.name = "mpi"};
  if (!device.is_gpu() && wanted == "nccl") return tried("queued", test_queue(ranks, device), ranks, device);
  if (!device.is_gpu() || wanted == "staged") return {.name = "staged"};
  if (wanted == "auto") return fastest(ranks, device, log);
  try {
    if (wanted == "nccl") return tried("nccl", nccl_queue(ranks, device), ranks, device);
    require_gpu_support(ranks, true);
    return gpu_aware_mpi(ranks, device);
  } catch (const Error& obstacle) {
    throw InputError("Cannot use the transport '{}': {}. The transport 'staged' works with any MPI.", wanted,
                     obstacle.what());
  }
}

}  // namespace kiln::internal
