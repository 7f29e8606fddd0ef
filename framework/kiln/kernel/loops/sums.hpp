// The two ways to add up the terms of a reduction. Both are plain data, so that they can cross threads and ranks.
#pragma once

#include "kiln/pointwise/target.hpp"

namespace kiln::kernel {

struct FastSum {
  double total;

  KILN_INLINE void add(double term) { total += term; }
  KILN_INLINE void merge(const FastSum& other) { total += other.total; }
  KILN_INLINE double value() const { return total; }
};

/// A sum that does not depend on the order or grouping of its up to 2^35 terms.
///
/// The range of doubles is cut into fixed bins of 28 bits, and the slices of the terms are added as integers, with no
/// carries. Only the three bins from the largest term down are kept, so each term is cut off 56 bits or more below it.
struct BinnedSum {
  static constexpr int width = 28, kept = 3;
  /// In this bin, far above the others, infinities are counted by their sign. A NaN counts as both.
  static constexpr int not_finite = 100;

  long long top;         ///< The number of the bin in bins[0].
  long long bins[kept];  ///< Descending.

  KILN_INLINE void add(double term) {
    constexpr unsigned long long hidden_bit = 1ULL << 52;
    const auto bits = reinterpret<unsigned long long>(term);
    const int exponent = static_cast<int>(bits >> 52) & 2047;
    if (exponent == 2047) return merge({not_finite, {!(term < 0), !(term > 0), 0}});

    // The term is digits * 2^(lowest - 1075).
    const unsigned long long digits = (bits & (hidden_bit - 1)) | (exponent > 0 ? hidden_bit : 0);
    const int lowest = exponent > 0 ? exponent : 1;
    raise((lowest + 52) / width);
    KILN_UNROLL
    for (int k = 0; k < kept; ++k) {
      const int shift = (static_cast<int>(top) - k) * width - lowest;
      const unsigned long long moved = shift >= 64 || shift <= -width ? 0
                                       : shift >= 0                   ? digits >> shift
                                                                      : digits << -shift;
      const auto slice = static_cast<long long>(moved & ((1ULL << width) - 1));
      bins[k] += term < 0 ? -slice : slice;
    }
  }

  KILN_INLINE void merge(BinnedSum other) {
    raise(other.top);
    other.raise(top);
    KILN_UNROLL
    for (int k = 0; k < kept; ++k) bins[k] += other.bins[k];
  }

  KILN_INLINE double value() const {
    if (top == not_finite) {
      const double infinity = power_of_two(1024);
      return (bins[0] > 0 ? infinity : 0) - (bins[1] > 0 ? infinity : 0);
    }
    double total = 0;
    KILN_UNROLL
    for (const long long bin : bins) total = total * (1 << width) + static_cast<double>(bin);
    // In two factors, each of which is a normal number.
    const int exponent = (static_cast<int>(top) - (kept - 1)) * width - 1075;
    return total * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
  }

 private:
  KILN_INLINE void raise(long long new_top) {
    if (new_top <= top) return;
    const long long steps = new_top - top;
    bins[2] = steps == 1 ? bins[1] : steps == 2 ? bins[0] : 0;
    bins[1] = steps == 1 ? bins[0] : 0;
    bins[0] = 0;
    top = new_top;
  }

  template <class To, class From>
  static KILN_INLINE To reinterpret(From from) {
    To to;
#ifdef __CUDACC_RTC__
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy(&to, &from, sizeof to);
#endif
    return to;
  }

  static KILN_INLINE double power_of_two(int exponent) {
    return reinterpret<double>(static_cast<unsigned long long>(exponent + 1023) << 52);
  }
};

/// Makes each sum keep the bins of the highest among all ranks, so that the ranks' bins add up as plain integers.
struct AlignBins {
  const BinnedSum* highest;
  BinnedSum* sums;

  void operator()(long k) const { sums[k].merge({highest[k].top, {}}); }
};

/// The values of sums whose words were all added up, their `top` too.
struct ValuesOfBins {
  const BinnedSum *highest, *sums;
  double* values;

  void operator()(long k) const {
    BinnedSum sum = sums[k];
    sum.top = highest[k].top;
    values[k] = sum.value();
  }
};

}  // namespace kiln::kernel
