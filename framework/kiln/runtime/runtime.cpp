#include "kiln/runtime/runtime.hpp"

#include <map>
#include <typeindex>

#include "kiln/core/host.hpp"

namespace kiln {

struct Runtime::State {
  explicit State(const RuntimeOptions& given)
      : options(given),
        ranks(given.communicator),
        log(ranks.rank() == 0 ? given.log : Log()),
        device(ranks, given.backend, given.stream),
        jit(ranks, device, log, timers,
            {.also_compile_for = given.also_compile_for, .gpu_compiler = given.gpu_compiler}) {}

  RuntimeOptions options;
  Communicator ranks;
  Log log;
  Timers timers;
  Device device;
  Jit jit;
  std::map<std::type_index, std::shared_ptr<void>> attachments;
};

Runtime::Runtime(const RuntimeOptions& options) : state_(std::make_shared<State>(options)) {
  internal::start_kokkos();
  if (!options.also_compile_for.empty()) GpuLimits::of(options.also_compile_for);
  if (device().ranks_per_gpu() > 1) {
    log().notice("{} ranks share one GPU and take turns on it. One rank for each GPU is faster.",
                 device().ranks_per_gpu());
  }
}

const Communicator& Runtime::communicator() const { return state_->ranks; }
const Device& Runtime::device() const { return state_->device; }
Jit& Runtime::jit() const { return state_->jit; }
const Log& Runtime::log() const { return state_->log; }
Timers& Runtime::timers() const { return state_->timers; }
const RuntimeOptions& Runtime::options() const { return state_->options; }

std::shared_ptr<void>& Runtime::attachment(const std::type_info& type) const { return state_->attachments[type]; }

}  // namespace kiln
