#include <vector>

#include "kiln/device/test_driver.hpp"
#include "kiln/runtime/transport/message_queue.hpp"

namespace kiln::internal {
namespace {

class TestQueue : public MessageQueue {
 public:
  TestQueue(const Communicator& ranks, Device device) : ranks_(ranks.handle()), device_(std::move(device)) {}

  void exchange(std::span<const Message> sent, std::span<const Message> received) override {
    queue([ranks = ranks_, sent = std::vector(sent.begin(), sent.end()),
           received = std::vector(received.begin(), received.end())] {
      std::vector<MPI_Request> requests;
      const auto post = [&](auto start, const Message& message) {
        start(message.data, static_cast<int>(message.bytes), MPI_BYTE, message.rank, 0, ranks.handle(),
              &requests.emplace_back());
      };
      for (const Message& message : received) post(MPI_Irecv, message);
      for (const Message& message : sent) post(MPI_Isend, message);
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    });
  }

  void all_reduce(const void* from, void* to, Size count, Reduction reduction) override {
    MPI_Datatype type = MPI_INT64_T;
    if (reduction == Reduction::sum_of_doubles) type = MPI_DOUBLE;
    if (reduction == Reduction::sum_of_int32) type = MPI_INT32_T;
    queue([=, ranks = ranks_] {
      MPI_Allreduce(from == to ? MPI_IN_PLACE : from, to, static_cast<int>(count), type,
                    reduction == Reduction::largest_int64 ? MPI_MAX : MPI_SUM, ranks.handle());
    });
  }

 private:
  void queue(std::function<void()> work) const {
    dynamic_cast<TestDriver&>(device_.driver()).queue_for_other_ranks(std::move(work));
  }

  Communicator ranks_;
  Device device_;
};

}  // namespace

std::shared_ptr<MessageQueue> test_queue(const Communicator& ranks, const Device& device) {
  return std::make_shared<TestQueue>(ranks, device);
}

}  // namespace kiln::internal
