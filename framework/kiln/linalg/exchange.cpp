#include "kiln/linalg/exchange.hpp"

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstddef>
#include <utility>

#include "kiln/device/driver.hpp"

namespace kiln::internal {

bool mpi_takes_device_pointers() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif defined(MPICH) && defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

namespace {

// One direction's peers and memory.
template <class T>
struct Mailbox {
  Mailbox(const Device& device, std::vector<HaloPlan::Peer> peers, int width) : peers(std::move(peers)), width(width) {
    for (const HaloPlan::Peer& peer : this->peers) bytes += Size{peer.count} * width * Size{sizeof(T)};
    if (bytes == 0) return;
    on_device = device.allocate(bytes, "halo");
    const bool mpi_reaches_device = device.is_gpu() ? mpi_takes_device_pointers() : !device.driver().has_own_memory;
    if (!mpi_reaches_device) staged = device.allocate_pinned(bytes, "halo");
  }

  // Calls MPI_Isend or MPI_Irecv for each peer.
  template <class Post>
  void post(Post post, MPI_Comm ranks, std::vector<MPI_Request>& requests) const {
    constexpr int tag = 7;
    T* values = static_cast<T*>(staged ? staged.get() : on_device.get());
    for (const HaloPlan::Peer& peer : peers) {
      const int count = peer.count * width;
      post(values, count * static_cast<int>(sizeof(T)), MPI_BYTE, peer.rank, tag, ranks, &requests.emplace_back());
      values += count;
    }
  }

  std::vector<HaloPlan::Peer> peers;
  int width;
  Size bytes = 0;
  std::shared_ptr<void> on_device, staged;
};

}  // namespace

template <class T>
struct Exchange<T>::State {
  Runtime runtime;
  Mailbox<T> sent, received;
  Event packed = runtime.device().event();
  std::vector<MPI_Request> requests;

  /// What a lone rank sends is for itself, and stays on the device.
  bool is_alone() const { return runtime.communicator().size() == 1; }
  bool idle() const { return is_alone() || (sent.peers.empty() && received.peers.empty()); }

  void post() {
    received.post(MPI_Irecv, runtime.communicator().handle(), requests);
    sent.post(MPI_Isend, runtime.communicator().handle(), requests);
    auto& traffic = runtime.attached<Traffic>();
    traffic.messages += std::ssize(sent.peers);
    traffic.bytes += sent.bytes;
  }
};

template <class T>
Exchange<T>::Exchange(const Runtime& runtime, Peers send_to, Peers receive_from, int width)
    : state_(new State{
          runtime, {runtime.device(), std::move(send_to), width}, {runtime.device(), std::move(receive_from), width}}) {
}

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
  if (!device.driver().has_own_memory) return state_->post();
  const Mailbox<T>& sent = state_->sent;
  if (sent.staged) device.copy(sent.staged.get(), sent.on_device.get(), sent.bytes);
  state_->packed.record();
}

template <class T>
void Exchange<T>::finish() {
  if (state_->idle()) return;
  const auto region = state_->runtime.time("halo");
  const Device& device = state_->runtime.device();
  if (device.driver().has_own_memory) {
    // By then the device has also read the last messages, so their memory is free for these.
    state_->packed.wait();
    state_->post();
  }
  MPI_Waitall(static_cast<int>(state_->requests.size()), state_->requests.data(), MPI_STATUSES_IGNORE);
  state_->requests.clear();
  const Mailbox<T>& received = state_->received;
  if (received.staged) device.copy(received.on_device.get(), received.staged.get(), received.bytes);
}

template class Exchange<std::byte>;
template class Exchange<float>;

}  // namespace kiln::internal
