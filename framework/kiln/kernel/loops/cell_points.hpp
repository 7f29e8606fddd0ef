// From the nodes of some elements to the points of a result file. The sums are those of internal::interpolate, bit for
// bit, so that a file does not depend on the backend that evaluates it.
#pragma once

#include "kiln/pointwise/target.hpp"

namespace kiln::kernel {

/// A product that is rounded before it is added to anything.
KILN_INLINE double unfused_product(double a, double b) {
#if KILN_GPU
  double product;
  asm("mul.rn.f64 %0, %1, %2;" : "=d"(product) : "d"(a), "d"(b));
  return product;
#else
  return a * b;
#endif
}

/// [component][node] to [listed node][component]
struct GatherElementNodes {
  const double* from;
  long component_stride;
  const int* nodes;
  int components;
  double* to;

  void operator()(long i) const {
    KILN_NO_UNROLL
    for (int c = 0; c < components; ++c) to[i * components + c] = from[c * component_stride + nodes[i]];
  }
};

/// [outer][function][inner] to [outer][point][inner], with an iteration for each outer and inner.
struct InterpolateLines {
  const double* table;  ///< [point][function]
  int points, functions, inner;
  const double* from;
  double* to;

  void operator()(long line) const {
    const long outer = static_cast<int>(line) / inner, i = static_cast<int>(line) % inner;
    const double* values = from + outer * functions * inner + i;
    const double* weight = table;
    KILN_NO_UNROLL
    for (long p = 0; p < points; ++p) {
      double sum = unfused_product(*weight++, values[0]);
      KILN_NO_UNROLL
      for (long f = 1; f < functions; ++f) sum += unfused_product(*weight++, values[f * inner]);
      to[(outer * points + p) * inner + i] = sum;
    }
  }
};

/// [point - first][component] to [listed point][column]
struct PickCellPoints {
  const double* from;
  int components, width;
  const long* points;
  long first;
  const int* component_of;  ///< [column], or -1 for a zero.
  double* to;

  void operator()(long i) const {
    const double* values = from + (points[i] - first) * components;
    KILN_NO_UNROLL
    for (int c = 0; c < width; ++c) to[i * width + c] = component_of[c] < 0 ? 0 : values[component_of[c]];
  }
};

}  // namespace kiln::kernel
