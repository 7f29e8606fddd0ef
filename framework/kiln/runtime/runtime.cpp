#include "kiln/runtime/runtime.hpp"

#include <algorithm>
#include <map>
#include <typeindex>

#include "kiln/core/host.hpp"
#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln {
namespace {

// A core on which several ranks may run counts in part for each. Collective.
int share_of_cores(const Communicator& ranks) {
  const std::vector<int> mine = internal::allowed_cores();
  std::map<int, int> users;
  for (const int core : ranks.node().all_gather(mine)) ++users[core];
  double share = 0;
  for (const int core : mine) share += 1.0 / users[core];
  return static_cast<int>(share + 1e-9);
}

// Collective. Rank 0's choice counts, since a launcher need not give all ranks its environment.
std::string wanted_transport(const RuntimeOptions& options, const Communicator& ranks) {
  std::string name = options.transport.empty() ? internal::environment("KILN_TRANSPORT", "auto") : options.transport;
  ranks.broadcast(name);
  const std::vector<std::string> names = internal::Transport::choices();
  if (std::ranges::count(names, name) > 0) return name;
  throw InputError("{} '{}' is unknown. {}", options.transport.empty() ? "KILN_TRANSPORT:" : "The transport", name,
                   internal::suggest(name, names));
}

}  // namespace

struct Runtime::State {
  explicit State(const RuntimeOptions& given)
      : options(given),
        ranks(given.communicator),
        log(ranks.rank() == 0 ? given.log : Log()),
        device(ranks, given.backend, given.stream),
        transport(internal::Transport::choose(wanted_transport(given, ranks), ranks, device, log)),
        jit(ranks, device, log, timers,
            {.also_compile_for = given.also_compile_for, .gpu_compiler = given.gpu_compiler}) {}

  RuntimeOptions options;
  Communicator ranks;
  Log log;
  Timers timers;
  Device device;
  internal::Transport transport;
  Jit jit;
  std::map<std::type_index, std::shared_ptr<void>> attachments;
  Size polls = 0;
};

Runtime::Runtime(const RuntimeOptions& options) : state_(std::make_shared<State>(options)) {
  internal::start_kokkos();
  internal::set_host_threads(share_of_cores(communicator()));
  if (!options.also_compile_for.empty()) GpuLimits::of(options.also_compile_for);
  if (device().ranks_per_gpu() > 1) {
    log().notice("{} ranks share one GPU and take turns on it. One rank for each GPU is faster.",
                 device().ranks_per_gpu());
  }
}

const Communicator& Runtime::communicator() const { return state_->ranks; }
const Device& Runtime::device() const { return state_->device; }
const internal::Transport& Runtime::transport() const { return state_->transport; }
Jit& Runtime::jit() const { return state_->jit; }
const Log& Runtime::log() const { return state_->log; }
Timers& Runtime::timers() const { return state_->timers; }
const RuntimeOptions& Runtime::options() const { return state_->options; }

void Runtime::poll() const {
  // Several ranks must agree, which is not worth a message in each iteration.
  constexpr int between_messages = 16;
  if (!options().is_interrupted || (communicator().size() > 1 && ++state_->polls % between_messages != 0)) return;
  if (communicator().any(options().is_interrupted())) throw Interrupted("The run was interrupted.");
}

void Runtime::reset_measures() const {
  state_->timers = {};
  state_->jit.reset_counts();
  device().driver().peak_bytes = device().bytes_in_use();
}

std::shared_ptr<void>& Runtime::attachment(const std::type_info& type) const { return state_->attachments[type]; }

}  // namespace kiln
