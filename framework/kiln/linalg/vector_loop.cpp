#include "kiln/linalg/vector_loop.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "kiln/linalg/loop.hpp"

namespace kiln::internal {
namespace {

static_assert(loop_sums<std::array<double, kernel::max_sums>> == kernel::max_sums);

// The struct KilnEntry holds the arguments, in the layout of an array of LoopArgument.
Source source_of(const std::string& text, const std::string& name, const std::vector<std::string>& types, int sums,
                 bool reproducible) {
  std::string members;
  std::vector<std::string> entries;
  for (const std::string& type : types) {
    members += fmt::format("  {} kiln_{};\n", type, entries.size());
    entries.push_back(fmt::format("kiln_{}{}", entries.size(), type.ends_with('*') ? "[kiln_i]" : ""));
  }
  const std::string op = fmt::format("kiln::kernel::EntryLoop<KilnEntry, {}, {}>", sums, reproducible);
  return {.name = name,
          .text = fmt::format("#include <cmath>\n"
                              "#include \"kiln/kernel/adaptors/entry_loop.hpp\"\n"
                              "using namespace kiln;\n"
                              "#line 1 \"{0}\"\n"
                              "{1}\n"
                              "#line 1 \"Kiln's loop over {0}\"\n"
                              "struct KilnEntry {{\n{2}"
                              "  KILN_INLINE auto kiln_call(long kiln_i) const {{ return ::{0}({3}); }}\n"
                              "}};\n",
                              name, text, members, fmt::join(entries, ", ")),
          .kernels = {sums == 0 ? fmt::format("kiln::kernel::loop_on_grid<{}>", op)
                                : fmt::format("kiln::kernel::reduce_on_grid<{}, kiln::kernel::{}>", op,
                                              reproducible ? "BinnedSum" : "FastSum")}};
}

}  // namespace

struct CompiledLoop::State {
  Runtime runtime;
  std::string name;
  Kernel kernel;
  int threads = 1;
  Size most_blocks = 1;
  // What reduce_on_grid works in. The partial sums have room for either kind.
  Array<kernel::BinnedSum> partials;
  Array<unsigned> arrived;
  Array<double> totals;

  // This rank's sums, which the kernel has left at the start of the partial ones, are merged with the other ranks'.
  template <class Sum>
  void merge_into(std::span<double> sums) {
    std::vector<Sum> own(sums.size());
    runtime.device().copy(own.data(), in(partials), std::ssize(own) * static_cast<Size>(sizeof(Sum)));
    runtime.device().synchronize();
    if (runtime.communicator().size() > 1) loops::merge_ranks(runtime, own);
    std::ranges::transform(own, sums.begin(), &Sum::value);
  }
};

CompiledLoop::CompiledLoop(const Runtime& runtime, const std::string& text, const std::string& name,
                           const std::vector<std::string>& types, int sums) {
  const Device& device = runtime.device();
  const Source source = source_of(text, name, types, sums, runtime.options().reproducible);
  const Kernel kernel = runtime.jit().compile_portable(source).kernel(source.kernels[0]);
  state_ = std::make_shared<State>(State{runtime, name, kernel});
  State& state = *state_;
  if (device.is_gpu()) {
    state.threads = sums == 0 ? kernel::loop_threads : kernel::reduction_threads;
    state.most_blocks = Size{device.limits().multiprocessors} * kernel.blocks_per_multiprocessor(state.threads, 0);
  }
  if (sums == 0) return;
  state.partials = Array<kernel::BinnedSum>(device, (1 + state.most_blocks) * sums, "partial sums");
  state.partials.zero();
  state.arrived = Array<unsigned>(device, 1, "finished blocks");
  state.arrived.zero();
  state.totals = Array<double>(device, sums, "sums");
}

void CompiledLoop::admit(const Runtime& owner, Size size, Size& count) const {
  if (&owner.jit() != &state_->runtime.jit()) {
    throw InputError("{} got a vector of another runtime than its own.", state_->name);
  }
  if (count >= 0) require_same_size(state_->name.c_str(), count, size);
  count = size;
}

void CompiledLoop::run(Size count, std::span<const LoopArgument> arguments, std::span<double> sums) const {
  State& state = *state_;
  const Shape shape{std::clamp<Size>(divide_up(count, state.threads), 1, state.most_blocks), state.threads};
  const int bytes = static_cast<int>(arguments.size_bytes());
  if (sums.empty()) {
    return state.kernel.launch_packed(shape, std::array<const void*, 2>{&count, arguments.data()},
                                      std::array<int, 2>{sizeof count, bytes});
  }
  const void *partials = inout(state.partials), *arrived = inout(state.arrived), *totals = out(state.totals);
  constexpr int pointer = sizeof(void*);
  state.kernel.launch_packed(shape, std::array<const void*, 5>{&count, arguments.data(), &partials, &arrived, &totals},
                             std::array<int, 5>{sizeof count, bytes, pointer, pointer, pointer});
  if (state.runtime.options().reproducible) {
    state.merge_into<kernel::BinnedSum>(sums);
  } else {
    state.merge_into<kernel::FastSum>(sums);
  }
}

}  // namespace kiln::internal
