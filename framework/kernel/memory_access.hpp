// Reads and writes of device memory. The GPU forms are PTX, which NVRTC and Clang both take without headers.
#pragma once

#include "kiln/kernel/sizes.hpp"

namespace kiln::kernel {

/// Reads memory that no thread of this kernel writes.
template <class T>
KILN_INLINE T read_only(const T* from) {
#if KILN_GPU
  T value;
  if constexpr (is_same<T, double>) {
    asm("ld.global.nc.f64 %0, [%1];" : "=d"(value) : "l"(from));
  } else if constexpr (is_same<T, float>) {
    asm("ld.global.nc.f32 %0, [%1];" : "=f"(value) : "l"(from));
  } else {
    asm("ld.global.nc.s32 %0, [%1];" : "=r"(value) : "l"(from));
  }
  return value;
#else
  return *from;
#endif
}

/// Adds to a value that other threads may add to.
template <class T>
KILN_INLINE void add_shared(T* to, T value) {
#if KILN_GPU
  if constexpr (is_same<T, double>) {
    asm volatile("red.global.add.f64 [%0], %1;" : : "l"(to), "d"(value));
  } else {
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(to), "f"(value));
  }
#else
  *to += value;
#endif
}

/// Asks for the cache line, without waiting for it.
KILN_INLINE void prefetch(const void* address) {
#if KILN_GPU
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address, 0, 2);
#endif
}

/// One value for each lane, side by side.
template <class T>
KILN_INLINE Real load(const T* from) {
#if KILN_GPU
#if KILN_X_STREAM
  if constexpr (is_same<T, double> && copies == 1) {
    T value;
    asm("ld.global.cs.nc.f64 %0, [%1];" : "=d"(value) : "l"(from));
    return value;
  }
#endif
  return read_only(from);
#else
  typename Native<T, lanes>::Type values;
  __builtin_memcpy(&values, from, sizeof values);
  return Real::of(__builtin_convertvector(values, typename Real::Native));
#endif
}

template <class T>
KILN_INLINE void store(T* to, Real value) {
#if KILN_GPU
  *to = static_cast<T>(value.native);
#else
  const auto values = __builtin_convertvector(value.native, typename Native<T, lanes>::Type);
  __builtin_memcpy(to, &values, sizeof values);
#endif
}

}  // namespace kiln::kernel
