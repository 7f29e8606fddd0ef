#pragma once

#include <memory>
#include <vector>

#include "kiln/comm/halo_plan.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// What this rank has sent to its neighbours so far: runtime.attached<Traffic>().
struct Traffic {
  explicit Traffic(const Runtime& /*runtime*/) {}
  Size messages = 0, bytes = 0;
};

/// Messages between neighbours, from one device buffer to another. Both buffers are [peer][item][width].
///
/// Pack into outgoing(), start(), queue other work, finish(), and unpack from incoming(). Exchanges that are under way
/// together must be started in one order on all ranks, and finished in one order.
template <class T>
class Exchange {
 public:
  using Peers = std::vector<HaloPlan::Peer>;

  /// A buffer that is given, and outlives the exchange, is used in place of one of its own.
  Exchange(const Runtime& runtime, const Peers& send_to, const Peers& receive_from, int width, T* outgoing = nullptr,
           T* incoming = nullptr);
  Exchange(Exchange&&) noexcept;
  Exchange& operator=(Exchange&&) noexcept;
  ~Exchange();

  /// From now on these stand for the buffers. A null pointer changes nothing.
  void use_buffers(T* outgoing, T* incoming);

  T* outgoing();
  /// With MPI, work that is queued between start and finish overlaps the messages. NCCL's take their turn on the
  /// stream.
  void start();
  void finish();
  const T* incoming() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::internal
