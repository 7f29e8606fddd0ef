// Makes the function of a VectorLoop an Op of loops/run.hpp, and gives the CPU the two kernels that the GPU has there.
#pragma once

#include "kiln/kernel/entry.hpp"
#include "kiln/kernel/loops/run.hpp"
#include "kiln/pointwise/qfunction.hpp"

namespace kiln::kernel {

/// `Entry::kiln_call(i)` calls the user's function on entry i of each vector.
template <class Entry, int Sums, bool IsReproducible>
struct EntryLoop : Entry {
  static constexpr int sums = Sums;

  KILN_INLINE void operator()(long i) const { call(i); }

  KILN_INLINE void operator()(long i, double* terms) const {
    const auto result = call(i);
    if constexpr (requires { result[0]; }) {
      static_assert(decltype(result)::size == Sums, "The function must return as many terms as the loop has sums");
      KILN_UNROLL for (int k = 0; k < Sums; ++k) terms[k] = result[k];
    } else {
      static_assert(Sums == 1, "For several sums, the function must return a Vec");
      terms[0] = result;
    }
  }

 private:
  KILN_INLINE auto call(long i) const {
    if constexpr (IsReproducible && !KILN_GPU) {
      return call_one_copy(i);
    } else {
      return this->kiln_call(i);
    }
  }

  // A CPU's vectorised loop and its remainder may fuse multiplications and additions differently. An entry's bits would
  // then depend on its place, and so on the partition. Out of line, all entries run the same instructions.
  __attribute__((noinline)) auto call_one_copy(long i) const { return this->kiln_call(i); }
};

#if !KILN_GPU

template <class Op>
KILN_KERNEL void loop_on_grid(long count, Op op) {
  loop_serially(count, op);
}

/// Leaves the sums at the start of `scratch`.
template <class Op, class Sum>
KILN_KERNEL void reduce_on_grid(long count, Op op, Sum* scratch, unsigned* /*arrived*/, double* /*results*/) {
  for (int k = 0; k < Op::sums; ++k) scratch[k] = {};
  reduce_serially(count, op, scratch);
}

#endif

}  // namespace kiln::kernel
