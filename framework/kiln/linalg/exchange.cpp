#include "kiln/linalg/exchange.hpp"

#include <mpi.h>

#include <cstddef>
#include <utility>

#include "kiln/device/driver.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {
namespace {

// One direction's memory, and its parts.
struct Mailbox {
  Mailbox(const Runtime& runtime, const std::vector<HaloPlan::Peer>& peers, Size item_bytes, void* given)
      : on_device(given) {
    for (const HaloPlan::Peer& peer : peers) bytes += peer.count * item_bytes;
    if (bytes > 0 && given == nullptr) on_device = (own = runtime.device().allocate(bytes, "halo")).get();
    if (bytes > 0 && runtime.transport().is_staged()) staged = runtime.device().allocate_pinned(bytes, "halo");
    for (const HaloPlan::Peer& peer : peers) messages.emplace_back(peer.rank, nullptr, peer.count * item_bytes);
    move_to(on_device);
  }

  void move_to(void* buffer) {
    on_device = buffer;
    auto* next = static_cast<std::byte*>(staged ? staged.get() : on_device);
    for (Message& message : messages) message.data = std::exchange(next, next + message.bytes);
  }

  // Calls MPI_Isend or MPI_Irecv for each peer.
  template <class Post>
  void post(Post post, MPI_Comm ranks, std::vector<MPI_Request>& requests) const {
    constexpr int tag = 7;
    for (const auto [rank, data, length] : messages) {
      post(data, static_cast<int>(length), MPI_BYTE, rank, tag, ranks, &requests.emplace_back());
    }
  }

  std::vector<Message> messages;
  Size bytes = 0;
  void* on_device;
  std::shared_ptr<void> own, staged;
};

}  // namespace

template <class T>
struct Exchange<T>::State {
  Runtime runtime;
  Mailbox sent, received;
  Event packed = runtime.device().event();
  std::vector<MPI_Request> requests;

  bool idle() const {
    return runtime.transport().sends_nothing() || (sent.messages.empty() && received.messages.empty());
  }

  void post() {
    received.post(MPI_Irecv, runtime.communicator().handle(), requests);
    sent.post(MPI_Isend, runtime.communicator().handle(), requests);
  }
};

template <class T>
Exchange<T>::Exchange(const Runtime& runtime, const Peers& send_to, const Peers& receive_from, int width, T* outgoing,
                      T* incoming)
    : state_(new State{runtime,
                       {runtime, send_to, width * Size{sizeof(T)}, outgoing},
                       {runtime, receive_from, width * Size{sizeof(T)}, incoming}}) {}

template <class T>
Exchange<T>::Exchange(Exchange&&) noexcept = default;
template <class T>
Exchange<T>& Exchange<T>::operator=(Exchange&&) noexcept = default;
template <class T>
Exchange<T>::~Exchange() = default;

template <class T>
void Exchange<T>::use_buffers(T* outgoing, T* incoming) {
  if (outgoing != nullptr) state_->sent.move_to(outgoing);
  if (incoming != nullptr) state_->received.move_to(incoming);
}

template <class T>
T* Exchange<T>::outgoing() {
  return static_cast<T*>(state_->sent.on_device);
}

template <class T>
const T* Exchange<T>::incoming() const {
  return static_cast<const T*>(state_->received.on_device);
}

template <class T>
void Exchange<T>::start() {
  const Device& device = state_->runtime.device();
  const Mailbox& sent = state_->sent;
  // What a lone rank sends is for itself, and stays on the device.
  if (state_->idle()) return device.copy(state_->received.on_device, sent.on_device, sent.bytes);
  const auto region = state_->runtime.time("halo");
  Traffic& traffic = state_->runtime.template attached<Traffic>();
  traffic.messages += std::ssize(sent.messages);
  traffic.bytes += sent.bytes;
  if (const auto& queue = state_->runtime.transport().queue) {
    return queue->exchange(sent.messages, state_->received.messages);
  }
  if (!device.driver().has_own_memory) return state_->post();
  if (sent.staged) device.copy(sent.staged.get(), sent.on_device, sent.bytes);
  state_->packed.record();
}

template <class T>
void Exchange<T>::finish() {
  if (state_->idle() || state_->runtime.transport().queue) return;
  const auto region = state_->runtime.time("halo");
  const Device& device = state_->runtime.device();
  if (device.driver().has_own_memory) {
    // By then the device has also read the last messages, so their memory is free for these.
    state_->packed.wait();
    state_->post();
  }
  MPI_Waitall(static_cast<int>(state_->requests.size()), state_->requests.data(), MPI_STATUSES_IGNORE);
  state_->requests.clear();
  const Mailbox& received = state_->received;
  if (received.staged) device.copy(received.on_device, received.staged.get(), received.bytes);
}

template class Exchange<std::byte>;
template class Exchange<float>;

}  // namespace kiln::internal
