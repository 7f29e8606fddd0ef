#pragma once

#include <functional>
#include <memory>
#include <string>
#include <typeinfo>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/log.hpp"
#include "kiln/core/timers.hpp"
#include "kiln/device/device.hpp"
#include "kiln/jit/jit.hpp"

namespace kiln {

namespace internal {
struct Transport;
}

struct RuntimeOptions {
  Backend backend = Backend::automatic;
  MPI_Comm communicator = MPI_COMM_WORLD;
  /// A cudaStream_t of the caller's, on which all device work is then queued.
  void* stream = nullptr;
  /// Results have the same bits from run to run and on any number of ranks.
  bool reproducible = false;
  /// Only rank 0 writes to it.
  Log log = Log::terminal(false);
  /// A GPU architecture such as "sm_90". Every kernel that runs here is also compiled into the cache for it.
  std::string also_compile_for;
  /// "nvrtc" or "clang". Empty: $KILN_GPU_COMPILER, else NVRTC.
  std::string gpu_compiler;
  /// Internal: compiles the CPU's kernels for a mesh with so many times the elements.
  double compile_for_scale = 1;
  /// How several GPUs exchange: "auto", "nccl", "mpi" or "staged". Empty: $KILN_TRANSPORT, else "auto".
  std::string transport;
  /// Asked between iterations and time steps. Once it is true on any rank, all throw Interrupted.
  std::function<bool()> is_interrupted = {};
};

/// The ranks, the device and the compiler that everything else works with: a cheap, shared handle.
class Runtime {
 public:
  /// Collective.
  explicit Runtime(const RuntimeOptions& options = {});

  const Communicator& communicator() const;
  const Device& device() const;
  Jit& jit() const;
  const Log& log() const;
  Timers& timers() const;
  const RuntimeOptions& options() const;
  /// Internal.
  const internal::Transport& transport() const;

  /// Internal: asks `is_interrupted`. Collective.
  void poll() const;
  /// Internal: starts the timers, the counts of kernels and the peak of memory anew, for another run.
  void reset_measures() const;

  /// Times the rest of the caller's scope under this name.
  Timers::Region time(const std::string& name) const { return {timers(), name}; }

  /// The one T that belongs to this runtime, made as T(runtime) on first use. It must not keep a copy of the runtime.
  template <class T>
  T& attached() const {
    std::shared_ptr<void>& slot = attachment(typeid(T));
    if (!slot) slot = std::make_shared<T>(*this);
    return *static_cast<T*>(slot.get());
  }

 private:
  std::shared_ptr<void>& attachment(const std::type_info& type) const;

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kiln
