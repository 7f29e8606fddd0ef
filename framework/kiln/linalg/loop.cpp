#include "kiln/linalg/loop.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/planner/planner.hpp"

namespace kiln::internal {

namespace {

struct Loop {
  std::string op;
  int bytes, sums;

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

Source loop_source(bool reproducible) {
  Source source{.name = "vector loops"};
  for (const char* header : {KILN_LOOP_HEADERS}) {
    source.text += fmt::format("#include \"kiln/kernel/loops/{}\"\n", header);
  }
  for (const Loop& loop : enrolled()) source.kernels.push_back(loop.kernel_name(reproducible));
  std::sort(source.kernels.begin(), source.kernels.end());
  return source;
}

// The compiled loops of one runtime, and the memory that its reductions share.
struct Loops {
  struct Compiled {
    Kernel kernel;
    int threads;
    Size resident_blocks;

    Shape shape(Size count) const { return {std::clamp<Size>(divide_up(count, threads), 1, resident_blocks), threads}; }
  };

  explicit Loops(const Runtime& runtime) : results(runtime.device(), kernel::max_sums, "sums") {
    results.zero();
    Planner::of(runtime)->announce(
        [&](const Target&) { return std::vector{loop_source(runtime.options().reproducible)}; });
    if (runtime.device().is_gpu()) load(runtime);
  }

  void load(const Runtime& runtime) {
    const Device& device = runtime.device();
    const bool reproducible = runtime.options().reproducible;
    const Module module = runtime.jit().compile(loop_source(reproducible));
    Size most_blocks = 1;
    for (const Loop& loop : enrolled()) {
      const Kernel kernel = module.kernel(loop.kernel_name(reproducible));
      const int threads = loop.sums == 0 ? kernel::loop_threads : kernel::reduction_threads;
      const Size blocks = Size{device.limits().multiprocessors} * kernel.blocks_per_multiprocessor(threads, 0);
      compiled.push_back({kernel, threads, blocks});
      most_blocks = std::max(most_blocks, blocks);
    }
    partials = Array<kernel::BinnedSum>(device, (1 + most_blocks) * kernel::max_sums, "partial sums");
    partials.zero();
    arrived = Array<unsigned>(device, 1, "finished blocks");
    arrived.zero();
    staged_values = PinnedBuffer<double>(device, kernel::max_sums, "sums");
  }

  const Compiled& operator[](int loop) const {
    if (loop < std::ssize(compiled)) return compiled[loop];
    throw Error("The loop {} was loaded after the runtime's first vector was made.", enrolled()[loop].op);
  }

  std::vector<Compiled> compiled;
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
  if (runtime.communicator().size() == 1) return;
  const auto merge = runtime.options().reproducible ? merge_gpus<kernel::BinnedSum> : merge_gpus<kernel::FastSum>;
  merge(runtime, loops, enrolled()[loop].sums, totals);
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
