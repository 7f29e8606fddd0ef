// The loop with which the eigensolver turns one block of vectors into another.
#pragma once

#include "kiln/pointwise/target.hpp"

namespace kiln::kernel {

/// to = from factors, or to += from factors, for a few columns of each. Every `from` is read, and a null `to` is
/// skipped.
struct CombineTile {
  static constexpr int width = 8;
  bool adds;
  const double* from[width];
  double* to[width];
  double factors[width][width];  ///< [to][from]

  void operator()(long i) const {
    double values[width], sums[width];
    // All reads come before any write, which the compiler could not arrange: it does not know that they are apart.
    KILN_UNROLL
    for (int k = 0; k < width; ++k) {
      values[k] = from[k][i];
      sums[k] = adds && to[k] != nullptr ? to[k][i] : 0;
    }
    KILN_UNROLL
    for (int j = 0; j < width; ++j) {
      if (to[j] == nullptr) continue;
      KILN_UNROLL
      for (int k = 0; k < width; ++k) sums[j] += factors[j][k] * values[k];
      to[j][i] = sums[j];
    }
  }
};

}  // namespace kiln::kernel
