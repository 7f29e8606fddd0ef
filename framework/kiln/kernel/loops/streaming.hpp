// Access to a vector that no loop will use again soon. A GPU then leaves its cache to the others.
#pragma once

#include "kiln/pointwise/traits.hpp"

namespace kiln::kernel {

template <class T>
KILN_INLINE T read_streaming(const T* from) {
#if KILN_GPU
  if constexpr (is_same<T, double>) {
    T value;
    asm volatile("ld.global.cs.f64 %0, [%1];" : "=d"(value) : "l"(from));
    return value;
  } else {
    return *from;
  }
#else
  return *from;
#endif
}

KILN_INLINE void write_streaming(double* to, double value) {
#if KILN_GPU
  asm volatile("st.global.cs.f64 [%0], %1;" : : "l"(to), "d"(value));
#else
  *to = value;
#endif
}

}  // namespace kiln::kernel
