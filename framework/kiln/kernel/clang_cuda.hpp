// For Clang without CUDA's headers: the part of CUDA C++ that NVRTC has built in and Kiln's kernels use.
#pragma once

#if defined(__clang__) && defined(__CUDA__)

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ __attribute__((always_inline)) inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// As with NVRTC's -default-device, no function needs to be marked for the GPU.
#pragma clang force_cuda_host_device begin

__forceinline__ void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }
__forceinline__ void __trap() { asm volatile("trap;"); }

template <class T>
__forceinline__ T atomicAdd(T* to, T value) {
  return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

template <class T>
__forceinline__ T __shfl_down_sync(unsigned mask, T value, int distance) {
  constexpr int last_lane = 31;
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (int& word : words) word = __nvvm_shfl_sync_down_i32(mask, word, distance, last_lane);
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

extern "C" int printf(const char* format, ...);

// The mathematics is that of libdevice, which NVRTC uses too.
#define KILN_OF_ONE(name)                                          \
  extern "C" double __nv_##name(double);                           \
  extern "C" float __nv_##name##f(float);                          \
  __forceinline__ double name(double x) { return __nv_##name(x); } \
  __forceinline__ float name(float x) { return __nv_##name##f(x); }
#define KILN_OF_TWO(name)                                                       \
  extern "C" double __nv_##name(double, double);                                \
  extern "C" float __nv_##name##f(float, float);                                \
  __forceinline__ double name(double x, double y) { return __nv_##name(x, y); } \
  __forceinline__ float name(float x, float y) { return __nv_##name##f(x, y); }
// clang-format off
KILN_OF_ONE(sin) KILN_OF_ONE(cos) KILN_OF_ONE(tan) KILN_OF_ONE(asin) KILN_OF_ONE(acos) KILN_OF_ONE(atan)
KILN_OF_ONE(sinh) KILN_OF_ONE(cosh) KILN_OF_ONE(tanh) KILN_OF_ONE(asinh) KILN_OF_ONE(acosh) KILN_OF_ONE(atanh)
KILN_OF_ONE(exp) KILN_OF_ONE(exp2) KILN_OF_ONE(expm1) KILN_OF_ONE(log) KILN_OF_ONE(log2) KILN_OF_ONE(log10)
KILN_OF_ONE(log1p) KILN_OF_ONE(sqrt) KILN_OF_ONE(cbrt) KILN_OF_ONE(erf) KILN_OF_ONE(erfc) KILN_OF_ONE(fabs)
KILN_OF_ONE(floor) KILN_OF_ONE(ceil) KILN_OF_ONE(round) KILN_OF_ONE(trunc)
KILN_OF_TWO(atan2) KILN_OF_TWO(hypot) KILN_OF_TWO(fmod) KILN_OF_TWO(pow)
// clang-format on
#undef KILN_OF_ONE
#undef KILN_OF_TWO

#endif
