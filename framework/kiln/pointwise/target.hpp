// What differs between the compilers of a kernel: NVRTC or Clang for a GPU, and the host's.
#pragma once

#if defined(__CUDACC__) || defined(__CUDA__)
#define KILN_GPU 1
#define KILN_INLINE __attribute__((always_inline)) inline
#define KILN_UNROLL _Pragma("unroll")
#define KILN_NO_UNROLL _Pragma("unroll 1")
#define KILN_KEEP __attribute__((device, used))
#else
#define KILN_GPU 0
// Kernels are flattened instead: g++ does not flatten the lambdas that a function with always_inline calls.
#define KILN_INLINE inline
#define KILN_UNROLL _Pragma("GCC unroll 32")
#define KILN_NO_UNROLL _Pragma("GCC unroll 1")
#define KILN_KEEP __attribute__((used))
#endif
