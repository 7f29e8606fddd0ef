// What a kernel needs to be one text for the GPU and the CPU, where each block runs in turn with a single thread:
//
//   KILN_KERNEL void scale(long n, double factor, double* x) {
//     for (long i : kiln::points(n)) x[i] *= factor;
//   }
#pragma once

#include "kiln/kernel/clang_cuda.hpp"
#include "kiln/kernel/shared_layout.hpp"
#include "kiln/pointwise/target.hpp"

// A bounded kernel is launched with at most `threads` in a block, and leaves registers for `min_blocks` of them.
#if KILN_GPU
#define KILN_KERNEL __global__
#define KILN_BOUNDED_KERNEL(threads, min_blocks) __global__ __launch_bounds__(threads, min_blocks)
#else
#define KILN_KERNEL __attribute__((flatten))
#define KILN_BOUNDED_KERNEL(threads, min_blocks) KILN_KERNEL
#endif

namespace kiln {

#if KILN_GPU

namespace kernel {
extern __shared__ __align__(SharedLayout::max_alignment) char dynamic_shared[];
}

KILN_INLINE int block_index() { return blockIdx.x; }
KILN_INLINE int block_count() { return gridDim.x; }
KILN_INLINE int thread_index() { return threadIdx.x; }
KILN_INLINE int thread_count() { return blockDim.x; }
/// Waits for the other threads of the block.
KILN_INLINE void barrier() { __syncthreads(); }
KILN_INLINE char* shared_memory() { return kernel::dynamic_shared; }

#else

namespace kernel {
struct HostBlock {
  int index = 0, count = 1;
  char* shared = nullptr;
};
inline HostBlock running_block;
}  // namespace kernel

KILN_INLINE int block_index() { return kernel::running_block.index; }
KILN_INLINE int block_count() { return kernel::running_block.count; }
KILN_INLINE constexpr int thread_index() { return 0; }
KILN_INLINE constexpr int thread_count() { return 1; }
KILN_INLINE void barrier() {}
KILN_INLINE char* shared_memory() {
  return static_cast<char*>(__builtin_assume_aligned(kernel::running_block.shared, SharedLayout::max_alignment));
}

#endif

/// A slice of this block's dynamic shared memory.
template <class T>
KILN_INLINE T* shared(SharedSlice<T> slice) {
  return reinterpret_cast<T*>(shared_memory() + slice.offset);
}

/// For a range-based loop: first, first + step, and so on below last.
template <class Integer>
struct Strided {
  Integer first, last, step;

  KILN_INLINE Strided begin() const { return *this; }
  KILN_INLINE Integer end() const { return last; }
  KILN_INLINE Integer operator*() const { return first; }
  KILN_INLINE void operator++() { first += step; }
  KILN_INLINE bool operator!=(Integer bound) const { return first < bound; }
};

/// This thread's share of [0, count), among all threads of the launch.
KILN_INLINE Strided<long> points(long count) {
  const long block = block_index(), blocks = block_count();
#if KILN_GPU
  return {block * thread_count() + thread_index(), count, blocks * thread_count()};
#else
  const long share = (count + blocks - 1) / blocks, last = (block + 1) * share;
  return {block * share, last < count ? last : count, 1};
#endif
}

/// This thread's share of [0, count), among the threads of its block.
KILN_INLINE Strided<int> block_points(int count) { return {thread_index(), count, thread_count()}; }

}  // namespace kiln
