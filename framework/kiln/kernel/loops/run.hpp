// How the Ops of linalg/loop.hpp are run.
#pragma once

#include "kiln/kernel/loops/sums.hpp"
#include "kiln/pointwise/target.hpp"

#if KILN_GPU
#include "kiln/kernel/entry.hpp"
#endif

namespace kiln::kernel {

constexpr int max_sums = 8;
constexpr int loop_threads = 256, reduction_threads = 512;

template <class Op>
KILN_INLINE bool begin_loop(Op& op) {
  if constexpr (requires { op.begin(); }) {
    return op.begin();
  } else {
    return true;
  }
}

template <class Op, class Sum>
KILN_INLINE void add_terms(const Op& op, long i, Sum* sums) {
  double terms[Op::sums];
  op(i, terms);
  KILN_UNROLL
  for (int k = 0; k < Op::sums; ++k) sums[k].add(terms[k]);
}

#if !KILN_GPU

template <class Op>
void loop_serially(long count, Op op) {
  if (!begin_loop(op)) return;
  for (long i = 0; i < count; ++i) op(i);
}

template <class Op, class Sum>
void reduce_serially(long count, Op op, Sum* results) {
  if (!begin_loop(op)) return;
  // Several chains of additions hide each other's latency.
  constexpr int chains = 4;
  Sum sums[chains][Op::sums] = {};
  long i = 0;
  for (; i + chains <= count; i += chains) {
    KILN_UNROLL
    for (int chain = 0; chain < chains; ++chain) add_terms(op, i + chain, sums[chain]);
  }
  for (; i < count; ++i) add_terms(op, i, sums[0]);
  for (const auto& chain : sums) {
    for (int k = 0; k < Op::sums; ++k) results[k].merge(chain[k]);
  }
}

#else

/// This thread's share of the iterations. A loop that runs backward starts on what the one before it left in the cache.
template <class Op>
KILN_INLINE void for_iterations(long count, const auto& body) {
  const Strided<long> share = points(count);
  if constexpr (requires { Op::runs_backward; }) {
    long i = share.first + (count - 1) / share.step * share.step;
    if (i >= count) i -= share.step;
    // A loop that only reads can have the loads of several iterations under way.
    if constexpr (requires { Op::only_reads; }) {
      KILN_NO_UNROLL for (; i >= 3 * share.step; i -= 4 * share.step) {
        KILN_UNROLL for (int k = 0; k < 4; ++k) body(i - k * share.step);
      }
    }
    KILN_NO_UNROLL for (; i >= 0; i -= share.step) body(i);
  } else {
    KILN_NO_UNROLL for (const long i : share) body(i);
  }
}

template <class Op>
KILN_BOUNDED_KERNEL(loop_threads, 1)
void loop_on_grid(long count, Op op) {
  if (begin_loop(op)) for_iterations<Op>(count, op);
}

KILN_INLINE FastSum from_lane_above(FastSum sum, int distance) { return {__shfl_down_sync(~0U, sum.total, distance)}; }

KILN_INLINE BinnedSum from_lane_above(BinnedSum sum, int distance) {
  sum.top = __shfl_down_sync(~0U, sum.top, distance);
  for (long long& bin : sum.bins) bin = __shfl_down_sync(~0U, bin, distance);
  return sum;
}

template <class Sum>
KILN_INLINE void merge_lanes(Sum& sum, int lanes) {
  // Unrolled, binned sums take seconds to compile.
#pragma unroll(sizeof(Sum) == sizeof(double) ? 5 : 1)
  for (int distance = lanes / 2; distance > 0; distance /= 2) sum.merge(from_lane_above(sum, distance));
}

/// Leaves the block's totals in its first thread.
template <int count, class Sum>
KILN_INLINE void merge_block(Sum (&sums)[count]) {
  constexpr int warps = reduction_threads / 32;
  __shared__ Sum by_warp[count][warps];
  KILN_UNROLL
  for (int k = 0; k < count; ++k) {
    merge_lanes(sums[k], 32);
    if (threadIdx.x % 32 == 0) by_warp[k][threadIdx.x / 32] = sums[k];
  }
  __syncthreads();
  if (threadIdx.x >= 32) return;
  KILN_UNROLL
  for (int k = 0; k < count; ++k) {
    sums[k] = by_warp[k][threadIdx.x % warps];
    merge_lanes(sums[k], warps);
  }
}

/// Publishes this thread's writes and sees those of earlier arrivals, whose number it returns. The last resets the
/// count.
KILN_INLINE unsigned arrive(unsigned* count) {
  unsigned earlier;
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(count), "r"(gridDim.x - 1) : "memory");
  return earlier;
}

/// Each block leaves its totals in scratch[1 + block][sum], and the last to arrive merges them, in a fixed order, into
/// scratch[0] and results. `arrived` is zero before and after.
template <class Op, class Sum>
KILN_BOUNDED_KERNEL(reduction_threads, 1)
void reduce_on_grid(long count, Op op, Sum* scratch, unsigned* arrived, double* results) {
  const auto partials = reinterpret_cast<Sum(*)[Op::sums]>(scratch);
  Sum sums[Op::sums] = {};
  if (begin_loop(op)) for_iterations<Op>(count, [&](long i) { add_terms(op, i, sums); });
  merge_block(sums);

  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    for (int k = 0; k < Op::sums; ++k) partials[1 + blockIdx.x][k] = sums[k];
    is_last = arrive(arrived) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;

  for (Sum& sum : sums) sum = {};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += reduction_threads) {
    for (int k = 0; k < Op::sums; ++k) sums[k].merge(partials[1 + block][k]);
  }
  merge_block(sums);
  if (threadIdx.x > 0) return;
  for (int k = 0; k < Op::sums; ++k) {
    partials[0][k] = sums[k];
    results[k] = sums[k].value();
  }
}

#endif

}  // namespace kiln::kernel
