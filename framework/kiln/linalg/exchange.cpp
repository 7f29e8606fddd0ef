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
  Mailbox(const Runtime& runtime, const std::vector<HaloPlan::Peer>& peers, Size item_bytes) {
    for (const HaloPlan::Peer& peer : peers) bytes += peer.count * item_bytes;
    if (bytes > 0) on_device = runtime.device().allocate(bytes, "halo");
    if (bytes > 0 && runtime.transport().is_staged()) staged = runtime.device().allocate_pinned(bytes, "halo");
    auto* next = static_cast<std::byte*>(staged ? staged.get() : on_device.get());
    for (const HaloPlan::Peer& peer : peers)
      next += messages.emplace_back(peer.rank, next, peer.count * item_bytes).bytes;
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
  std::shared_ptr<void> on_device, staged;
};

}  // namespace

template <class T>
struct Exchange<T>::State {
  Runtime runtime;
  Mailbox sent, received;
  Event packed = runtime.device().event();
  std::vector<MPI_Request> requests;

  /// What a lone rank sends is for itself, and stays on the device.
  bool is_alone() const { return runtime.communicator().size() == 1; }
  bool idle() const { return is_alone() || (sent.messages.empty() && received.messages.empty()); }

  void post() {
    received.post(MPI_Irecv, runtime.communicator().handle(), requests);
    sent.post(MPI_Isend, runtime.communicator().handle(), requests);
  }
};

template <class T>
Exchange<T>::Exchange(const Runtime& runtime, const Peers& send_to, const Peers& receive_from, int width)
    : state_(new State{
          runtime, {runtime, send_to, width * Size{sizeof(T)}}, {runtime, receive_from, width * Size{sizeof(T)}}}) {}

template <class T>
Exchange<T>::Exchange(Exchange&&) noexcept = default;
template <class T>
Exchange<T>& Exchange<T>::operator=(Exchange&&) noexcept = default;
template <class T>
Exchange<T>::~Exchange() = default;

template <class T>
T* Exchange<T>::outgoing() {
  return static_cast<T*>(state_->sent.on_device.get());
}

template <class T>
const T* Exchange<T>::incoming() const {
  return static_cast<const T*>((state_->is_alone() ? state_->sent : state_->received).on_device.get());
}

template <class T>
void Exchange<T>::start() {
  if (state_->idle()) return;
  const auto region = state_->runtime.time("halo");
  const Device& device = state_->runtime.device();
  const Mailbox& sent = state_->sent;
  Traffic& traffic = state_->runtime.template attached<Traffic>();
  traffic.messages += std::ssize(sent.messages);
  traffic.bytes += sent.bytes;
  if (const auto& queue = state_->runtime.transport().queue) {
    return queue->start_exchange(sent.messages, state_->received.messages);
  }
  if (!device.driver().has_own_memory) return state_->post();
  if (sent.staged) device.copy(sent.staged.get(), sent.on_device.get(), sent.bytes);
  state_->packed.record();
}

template <class T>
void Exchange<T>::finish() {
  if (state_->idle()) return;
  const auto region = state_->runtime.time("halo");
  if (const auto& queue = state_->runtime.transport().queue) return queue->finish_exchanges();
  const Device& device = state_->runtime.device();
  if (device.driver().has_own_memory) {
    // By then the device has also read the last messages, so their memory is free for these.
    state_->packed.wait();
    state_->post();
  }
  MPI_Waitall(static_cast<int>(state_->requests.size()), state_->requests.data(), MPI_STATUSES_IGNORE);
  state_->requests.clear();
  const Mailbox& received = state_->received;
  if (received.staged) device.copy(received.on_device.get(), received.staged.get(), received.bytes);
}

template class Exchange<std::byte>;
template class Exchange<float>;

}  // namespace kiln::internal
