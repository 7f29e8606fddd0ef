#include "kiln/linalg/loop.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/planner/planner.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {

namespace {

struct Loop {
  std::string op;
  int bytes, sums;

  bool is_sparse() const { return op.starts_with("kiln::kernel::sparse::"); }

  std::string kernel_name(bool reproducible) const {
    if (sums == 0) return fmt::format("kiln::kernel::loop_on_grid<{}>", op);
    return fmt::format("kiln::kernel::reduce_on_grid<{}, kiln::kernel::{}>", op,
                       reproducible ? "BinnedSum" : "FastSum");
  }
};

// A fact about the program, fixed once it is loaded.
std::vector<Loop>& enrolled() {
  static std::vector<Loop> loops;
  return loops;
}

// In several parts, so that they compile side by side.
std::vector<Source> loop_sources(bool reproducible, bool sparse) {
  Source common{.name = sparse ? "sparse matrix loops" : "vector loops"};
  for (const std::string_view header : {KILN_LOOP_HEADERS}) {
    const bool is_needed = header.starts_with("kiln/kernel/sparse/") == sparse || header.ends_with("/run.hpp");
    if (is_needed) common.text += fmt::format("#include \"{}\"\n", header);
  }
  std::set<std::string> names;
  for (const Loop& loop : enrolled()) {
    if (loop.is_sparse() == sparse) names.insert(loop.kernel_name(reproducible));
  }
  constexpr std::size_t most_parts = 6;
  std::vector<Source> parts(std::min(names.size(), most_parts / (sparse ? 2 : 1)), common);
  for (std::size_t k = 0; const std::string& name : names) parts[k++ % parts.size()].kernels.push_back(name);
  return parts;
}

// The compiled loops of one runtime, and the memory that its reductions share.
struct Loops {
  struct Compiled {
    Kernel kernel;
    int threads = 0;
    Size resident_blocks = 0;

    Shape shape(Size count) const { return {std::clamp<Size>(divide_up(count, threads), 1, resident_blocks), threads}; }
  };

  explicit Loops(const Runtime& runtime) : results(runtime.device(), kernel::max_sums, "sums") {
    results.zero();
    load(runtime, false);
    const Device& device = runtime.device();
    if (!device.driver().has_own_memory) return;
    const Size most_blocks =
        device.is_gpu() ? std::ranges::max(compiled, {}, &Compiled::resident_blocks).resident_blocks : 1;
    partials = Array<kernel::BinnedSum>(device, (1 + most_blocks) * kernel::max_sums, "partial sums");
    partials.zero();
    arrived = Array<unsigned>(device, 1, "finished blocks");
    arrived.zero();
    staged_values = PinnedBuffer<double>(device, kernel::max_sums, "sums");
  }

  void load(const Runtime& runtime, bool sparse) {
    const bool reproducible = runtime.options().reproducible;
    const std::vector<Source> sources = loop_sources(reproducible, sparse);
    Planner::of(runtime)->announce([&](const Target&) -> const std::vector<Source>& { return sources; });
    if (!runtime.device().is_gpu()) return;
    const std::vector<Module> modules = runtime.jit().compile(sources);
    std::map<std::string, Kernel> by_name;
    for (std::size_t part = 0; part < sources.size(); ++part) {
      for (const std::string& name : sources[part].kernels) by_name[name] = modules[part].kernel(name);
    }
    compiled.resize(enrolled().size());
    for (std::size_t k = 0; k < compiled.size(); ++k) {
      const Loop& loop = enrolled()[k];
      if (loop.is_sparse() != sparse) continue;
      const Kernel& kernel = by_name.at(loop.kernel_name(reproducible));
      const int threads = loop.sums == 0 ? kernel::loop_threads : kernel::reduction_threads;
      const Size multiprocessors = runtime.device().limits().multiprocessors;
      compiled[k] = {kernel, threads, multiprocessors * kernel.blocks_per_multiprocessor(threads, 0)};
    }
  }

  const Compiled& operator[](int loop) const {
    if (loop < std::ssize(compiled) && compiled[loop].threads > 0) return compiled[loop];
    throw Error("The loop {} was not there when the runtime's loops were compiled.", enrolled()[loop].op);
  }

  std::vector<Compiled> compiled;  ///< [loop]
  bool has_sparse = false;
  Array<double> results;
  Array<kernel::BinnedSum> partials;  ///< Also holds the smaller FastSum.
  Array<unsigned> arrived;
  PinnedBuffer<double> staged_values;
};

void merge_over(const Communicator& ranks, std::span<kernel::FastSum> sums) {
  ranks.reduce(std::span(&sums[0].total, sums.size()), MPI_SUM);
}

// Once all ranks keep the same bins, these add up as plain integers.
void merge_over(const Communicator& ranks, std::span<kernel::BinnedSum> sums) {
  std::vector<Size> tops, bins;
  for (const kernel::BinnedSum& sum : sums) tops.push_back(sum.top);
  ranks.reduce(std::span(tops), MPI_MAX);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    sums[k].merge({.top = tops[k]});
    bins.insert(bins.end(), std::begin(sums[k].bins), std::end(sums[k].bins));
  }
  ranks.reduce(std::span(bins), MPI_SUM);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    std::copy_n(&bins[k * kernel::BinnedSum::kept], kernel::BinnedSum::kept, sums[k].bins);
  }
}

template <class Sum>
void merge_gpus(const Runtime& runtime, Loops& loops, int count, double* results) {
  std::vector<Sum> sums(count);
  runtime.device().copy(sums.data(), in(loops.partials), count * sizeof(Sum));
  runtime.device().synchronize();
  loops::merge_ranks(runtime, sums);
  for (int k = 0; k < count; ++k) loops.staged_values.data()[k] = sums[k].value();
  runtime.device().copy(results, loops.staged_values.data(), count * sizeof(double));
}

}  // namespace

void prepare_loops(const Runtime& runtime) { runtime.attached<Loops>(); }

void prepare_sparse_loops(const Runtime& runtime) {
  auto& loops = runtime.attached<Loops>();
  if (!loops.has_sparse) loops.load(runtime, true);
  loops.has_sparse = true;
}

void start_loops(const Runtime& runtime) {
  if (runtime.device().is_gpu()) runtime.jit().start(loop_sources(runtime.options().reproducible, false));
}

void start_sparse_loops(const Runtime& runtime) {
  if (runtime.device().is_gpu()) runtime.jit().start(loop_sources(runtime.options().reproducible, true));
}

int loops::enrol(const std::type_info& op, int bytes, int sums) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(op.name(), nullptr, nullptr, nullptr),
                                                    std::free);
  enrolled().push_back({name.get(), bytes, sums});
  return static_cast<int>(enrolled().size()) - 1;
}

void loops::launch(const Runtime& runtime, int loop, Size count, const void* op) {
  const Loops::Compiled& compiled = runtime.attached<Loops>()[loop];
  compiled.kernel.launch_packed(compiled.shape(count), std::array<const void*, 2>{&count, op},
                                std::array<int, 2>{sizeof count, enrolled()[loop].bytes});
}

void loops::launch_reduction(const Runtime& runtime, int loop, Size count, const void* op, Array<double>& results,
                             Size offset) {
  auto& loops = runtime.attached<Loops>();
  const void *partials = inout(loops.partials), *arrived = inout(loops.arrived);
  double* totals = inout(results) + offset;
  constexpr int pointer = sizeof(void*);
  loops[loop].kernel.launch_packed(loops[loop].shape(count),
                                   std::array<const void*, 5>{&count, op, &partials, &arrived, &totals},
                                   std::array<int, 5>{sizeof count, enrolled()[loop].bytes, pointer, pointer, pointer});
  if (runtime.transport().sends_nothing()) return;
  if (void* own = sums_to_queue(runtime)) return queue_merge(runtime, own, enrolled()[loop].sums, totals);
  const auto merge = runtime.options().reproducible ? merge_gpus<kernel::BinnedSum> : merge_gpus<kernel::FastSum>;
  merge(runtime, loops, enrolled()[loop].sums, totals);
}

void* loops::sums_to_queue(const Runtime& runtime) {
  return runtime.transport().queue ? inout(runtime.attached<Loops>().partials) : nullptr;
}

void loops::queue_merge(const Runtime& runtime, void* own, int count, double* results) {
  using enum MessageQueue::Reduction;
  const auto region = runtime.time("reduce");
  MessageQueue& queue = *runtime.transport().queue;
  if (!runtime.options().reproducible) return queue.all_reduce(own, results, count, sum_of_doubles);
  auto *sums = static_cast<kernel::BinnedSum*>(own), *highest = sums + kernel::max_sums;
  const Size words = count * Size{sizeof(kernel::BinnedSum) / sizeof(Size)};
  queue.all_reduce(sums, highest, words, largest_int64);
  for_each(runtime, count, kernel::AlignBins{highest, sums});
  queue.all_reduce(sums, sums, words, sum_of_int64);
  for_each(runtime, count, kernel::ValuesOfBins{highest, sums, results});
}

void loops::merge_ranks(const Runtime& runtime, std::span<kernel::FastSum> sums) {
  const auto region = runtime.time("reduce");
  merge_over(runtime.communicator(), sums);
}

void loops::merge_ranks(const Runtime& runtime, std::span<kernel::BinnedSum> sums) {
  const auto region = runtime.time("reduce");
  merge_over(runtime.communicator(), sums);
}

Array<double>& loops::scratch_results(const Runtime& runtime) { return runtime.attached<Loops>().results; }

}  // namespace kiln::internal
