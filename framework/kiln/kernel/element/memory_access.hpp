// Reads and writes of device memory. The GPU forms are PTX, which NVRTC and Clang both take without headers.
#pragma once

#include "kiln/kernel/element/sizes.hpp"

namespace kiln::kernel {

#define KILN_READ(...)                   \
  if constexpr (IsOnce) {                \
    asm("ld.global.cs.nc." __VA_ARGS__); \
  } else {                               \
    asm("ld.global.nc." __VA_ARGS__);    \
  }

/// Reads memory that no thread of this kernel writes. What a launch reads only once then pushes nothing else out of a
/// GPU's caches.
template <bool IsOnce = false, class T>
KILN_INLINE T read_only(const T* from) {
#if KILN_GPU
  T value;
  if constexpr (is_same<T, double>) {
    KILN_READ("f64 %0, [%1];" : "=d"(value) : "l"(from))
  } else if constexpr (is_same<T, float>) {
    KILN_READ("f32 %0, [%1];" : "=f"(value) : "l"(from))
  } else {
    KILN_READ("s32 %0, [%1];" : "=r"(value) : "l"(from))
  }
  return value;
#else
  return *from;
#endif
}

#if KILN_GPU
/// The same for one of two neighbours, which the compiler then reads with one instruction.
template <bool IsOnce = false, class T>
KILN_INLINE T read_only_of_pair(const T* pair, int which) {
  T first, second;
  if constexpr (is_same<T, double>) {
    KILN_READ("v2.f64 {%0, %1}, [%2];" : "=d"(first), "=d"(second) : "l"(pair))
  } else {
    KILN_READ("v2.f32 {%0, %1}, [%2];" : "=f"(first), "=f"(second) : "l"(pair))
  }
  return which == 0 ? first : second;
}
#endif

#undef KILN_READ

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

inline constexpr int cache_line_bytes = KILN_GPU ? 128 : 64;

/// Asks for the cache line, without waiting for it. The address need not be valid.
KILN_INLINE void prefetch(const void* address) {
#if KILN_GPU
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address);
  // g++ drops the calls of a function that does nothing but prefetch.
  asm volatile("");
#endif
}

/// The same for `bytes` in a row.
KILN_INLINE void prefetch(const void* start, long bytes) {
  for (long at = 0; at < bytes; at += cache_line_bytes) prefetch(static_cast<const char*>(start) + at);
}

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
