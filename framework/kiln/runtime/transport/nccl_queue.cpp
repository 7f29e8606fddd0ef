#include "kiln/core/error.hpp"
#include "kiln/runtime/transport/message_queue.hpp"

#ifdef KILN_HAS_CUDA

#include <unistd.h>

#include <cstdlib>
#include <string_view>
#include <vector>

#include "kiln/device/cuda_driver.hpp"
#include "kiln/runtime/transport/nccl_library.hpp"

namespace kiln::internal {
namespace {

void check(NcclLibrary::Result result) {
  if (result != 0) throw Error("NCCL reports: {}", nccl().get_error_string(result));
}

// NCCL refuses two ranks on one GPU, unless it takes them for ranks of different hosts.
void pose_as_own_host(const Communicator& ranks) {
  setenv("NCCL_HOSTID", fmt::format("kiln-{}-{}", ranks.rank(), getpid()).c_str(), 0);
}

// If NCCL is told not to, graphs need a communicator of their own.
bool mixes_graphs_and_launches() {
  const char* setting = std::getenv("NCCL_GRAPH_MIXING_SUPPORT");
  return setting == nullptr || std::string_view(setting) == "1";
}

class NcclQueue : public MessageQueue {
 public:
  NcclQueue(const Communicator& ranks, const Device& device) : device_(device) {
    if (device.ranks_per_gpu() > 1) pose_as_own_host(ranks);
    live_ = connect(ranks);
    recorded_ = ranks.all(mixes_graphs_and_launches()) ? live_ : connect(ranks);
  }

  void exchange(std::span<const Message> sent, std::span<const Message> received) override {
    check(api().group_start());
    for (const auto [rank, data, bytes] : received) {
      check(nccl().recv(data, bytes, NcclLibrary::int8, rank, comm(), device_.stream()));
    }
    for (const auto [rank, data, bytes] : sent) {
      check(nccl().send(data, bytes, NcclLibrary::int8, rank, comm(), device_.stream()));
    }
    check(nccl().group_end());
  }

  void all_reduce(const void* from, void* to, Size count, Reduction reduction) override {
    NcclLibrary::Type type = NcclLibrary::int64;
    if (reduction == Reduction::sum_of_doubles) type = NcclLibrary::float64;
    if (reduction == Reduction::sum_of_int32) type = NcclLibrary::int32;
    const auto operation = reduction == Reduction::largest_int64 ? NcclLibrary::max : NcclLibrary::sum;
    check(api().all_reduce(from, to, count, type, operation, comm(), device_.stream()));
  }

 private:
  const CudaDriver& gpu() const { return static_cast<const CudaDriver&>(device_.driver()); }

  /// NCCL works on the thread's current GPU.
  const NcclLibrary& api() const {
    gpu().api();
    return nccl();
  }

  std::shared_ptr<void> connect(const Communicator& ranks) const {
    std::vector<NcclLibrary::UniqueId> id(1);
    ranks.agree([&] {
      if (!nccl().obstacle.empty()) throw Error(nccl().obstacle);
      if (ranks.rank() == 0) check(nccl().get_unique_id(id.data()));
    });
    ranks.broadcast(id);
    NcclLibrary::Comm comm = nullptr;
    ranks.agree([&] { check(api().comm_init_rank(&comm, ranks.size(), id[0], ranks.rank())); });
    return {comm, [this](NcclLibrary::Comm done) { api().comm_destroy(done); }};
  }

  NcclLibrary::Comm comm() const { return (gpu().is_recording() ? recorded_ : live_).get(); }

  Device device_;
  std::shared_ptr<void> live_, recorded_;
};

}  // namespace

std::shared_ptr<MessageQueue> nccl_queue(const Communicator& ranks, const Device& device) {
  return std::make_shared<NcclQueue>(ranks, device);
}

}  // namespace kiln::internal

#else

std::shared_ptr<kiln::internal::MessageQueue> kiln::internal::nccl_queue(const Communicator& /*ranks*/,
                                                                         const Device& /*device*/) {
  throw Error("this Kiln was built without the CUDA Toolkit");
}

#endif
