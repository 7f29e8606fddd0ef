// Reads and writes of device memory. The GPU forms are PTX, which NVRTC and Clang both take without headers.
#pragma once

#include "kiln/kernel/element/sizes.hpp"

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
  } else if constexpr (is_same<T, unsigned long>) {
    asm volatile("red.global.add.u64 [%0], %1;" : : "l"(to), "l"(value));
  } else {
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(to), "f"(value));
  }
#else
  *to += value;
#endif
}

#if KILN_GPU

/// Asks for the cache line, without waiting for it.
KILN_INLINE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

/// One of two neighbours, which the compiler then reads with one instruction.
template <class T>
KILN_INLINE T read_only_of_pair(const T* pair, int which) {
  T first, second;
  if constexpr (is_same<T, double>) {
    asm("ld.global.nc.v2.f64 {%0, %1}, [%2];" : "=d"(first), "=d"(second) : "l"(pair));
  } else {
    asm("ld.global.nc.v2.f32 {%0, %1}, [%2];" : "=f"(first), "=f"(second) : "l"(pair));
  }
  return which == 0 ? first : second;
}

/// The same for numbers that a launch reads once, so that they push nothing else out of the caches.
template <class T>
KILN_INLINE T read_once_of_pair(const T* pair, int which) {
  T first, second;
  if constexpr (is_same<T, double>) {
    asm("ld.global.cs.nc.v2.f64 {%0, %1}, [%2];" : "=d"(first), "=d"(second) : "l"(pair));
  } else {
    asm("ld.global.cs.nc.v2.f32 {%0, %1}, [%2];" : "=f"(first), "=f"(second) : "l"(pair));
  }
  return which == 0 ? first : second;
}

template <class T>
KILN_INLINE T read_once(const T* from) {
  T value;
  if constexpr (is_same<T, double>) {
    asm("ld.global.cs.nc.f64 %0, [%1];" : "=d"(value) : "l"(from));
  } else {
    asm("ld.global.cs.nc.f32 %0, [%1];" : "=f"(value) : "l"(from));
  }
  return value;
}

#endif

/// One value for each lane, side by side.
template <class T>
KILN_INLINE Real load(const T* from) {
#if KILN_GPU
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
