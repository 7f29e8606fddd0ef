// Loops over device memory, written once for both backends.
//
// An Op is a struct of numbers and device pointers, in a header under kernel/loops/, whose iterations are independent:
//   void operator()(long i) const;                  // for for_each
//   void operator()(long i, double* terms) const;   // for reduce, with `static constexpr int sums`
// If it has `bool begin()`, that runs first, on a copy: it may load device scalars, and returns false to skip the loop.
// With `static constexpr bool runs_backward`, a GPU starts at the end, which the last kernel may have left in the
// cache. If such an Op writes nothing, `static constexpr bool only_reads` has the loads of several iterations overlap.
//
// On the CPU these are ordinary loops. For the GPU, all loops of the program are compiled together by prepare_loops.
// Those under kernel/sparse/, which few runs need, are compiled apart by prepare_sparse_loops.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <typeinfo>

#include "kiln/device/array.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/kernel/loops/run.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// Collective on its first call, which the first vector makes. After that, a rank may run a loop that others do not.
void prepare_loops(const Runtime& runtime);
/// The same for the Ops in the namespace kernel::sparse. They do not reduce.
void prepare_sparse_loops(const Runtime& runtime);

/// Has the GPU's loops compiled in the background. See Jit::start.
void start_loops(const Runtime& runtime);
void start_sparse_loops(const Runtime& runtime);

/// Device pointers for an Op that reads, overwrites or changes an array.
template <class T>
const T* in(const Array<T>& array) {
  return array.read(Side::device).data();
}
template <class T>
T* out(Array<T>& array) {
  return array.write(Side::device).data();
}
template <class T>
T* inout(Array<T>& array) {
  return array.modify(Side::device).data();
}

namespace loops {

/// `sums` is 0 for a loop that does not reduce.
int enrol(const std::type_info& op, int bytes, int sums);

template <class Op>
constexpr int sums_of = 0;
template <class Op>
  requires(Op::sums > 0)
constexpr int sums_of<Op> = Op::sums;

/// Each Op that the program uses gets its number before main.
template <class Op>
inline const int number = enrol(typeid(Op), sizeof(Op), sums_of<Op>);

void launch(const Runtime& runtime, int loop, Size count, const void* op);
void launch_reduction(const Runtime& runtime, int loop, Size count, const void* op, Array<double>& results,
                      Size offset);

/// Adds up the ranks' sums, in place. Collective.
void merge_ranks(const Runtime& runtime, std::span<kernel::FastSum> sums);
void merge_ranks(const Runtime& runtime, std::span<kernel::BinnedSum> sums);

/// Where on the device this rank's sums go, if the transport merges them there. Otherwise null.
void* sums_to_queue(const Runtime& runtime);
/// Collective.
void queue_merge(const Runtime& runtime, void* own, int count, double* results);

Array<double>& scratch_results(const Runtime& runtime);

template <class Sum, class Op>
void reduce_on_host(const Runtime& runtime, Size count, const Op& op, Array<double>& results, Size offset) {
  double* totals = inout(results) + offset;
  if (auto* own = static_cast<Sum*>(sums_to_queue(runtime))) {
    run_on_cpu(runtime.device(), [=] {
      std::fill_n(own, Op::sums, Sum{});
      kernel::reduce_serially(count, op, own);
    });
    return queue_merge(runtime, own, Op::sums, totals);
  }
  const bool is_alone = runtime.communicator().size() == 1;
  run_on_cpu(runtime.device(), [=, &runtime] {
    std::array<Sum, Op::sums> sums{};
    kernel::reduce_serially(count, op, sums.data());
    if (!is_alone) merge_ranks(runtime, sums);
    for (int k = 0; k < Op::sums; ++k) totals[k] = sums[k].value();
  });
  // The merge is collective, so the test device may not put it off.
  if (!is_alone) runtime.device().synchronize();
}

}  // namespace loops

/// Queues op(i) for i in [0, count).
template <class Op>
void for_each(const Runtime& runtime, Size count, const Op& op) {
  if (count == 0) return;
  if (runtime.device().is_gpu()) return loops::launch(runtime, loops::number<Op>, count, &op);
  run_on_cpu(runtime.device(), [=] { kernel::loop_serially(count, op); });
}

/// Sums each of the Op's terms over all ranks, into results[offset...]. The results must have been set before. One
/// rank, and ranks with NCCL, do not wait for the device. In reproducible mode the sums do not depend on order or
/// partition. Collective.
template <class Op>
void reduce(const Runtime& runtime, Size count, const Op& op, Array<double>& results, Size offset = 0) {
  static_assert(Op::sums <= kernel::max_sums);
  if (runtime.device().is_gpu()) {
    loops::launch_reduction(runtime, loops::number<Op>, count, &op, results, offset);
  } else if (runtime.options().reproducible) {
    loops::reduce_on_host<kernel::BinnedSum>(runtime, count, op, results, offset);
  } else {
    loops::reduce_on_host<kernel::FastSum>(runtime, count, op, results, offset);
  }
}

/// The same, waiting for the sums.
template <class Op>
std::array<double, Op::sums> reduce(const Runtime& runtime, Size count, const Op& op) {
  Array<double>& results = loops::scratch_results(runtime);
  reduce(runtime, count, op, results);
  std::array<double, Op::sums> sums{};
  for (int k = 0; k < Op::sums; ++k) sums[k] = results.read()[k];
  return sums;
}

}  // namespace kiln::internal
