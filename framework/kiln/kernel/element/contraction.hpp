// A 1D basis table applied to a line of values in registers.
#pragma once

#include "kiln/kernel/element/sizes.hpp"

namespace kiln::kernel {

template <int N>
using Line = Vec<Real, N>;

/// A matrix in `coefficients`. With a symmetry, it acts on the even and odd halves of a line, which halves the
/// products: entry [i][j] then holds the half sum of columns j and Columns-1-j, and [i][Columns-1-j] half their
/// difference.
template <Symmetry Kind, int Rows, int Columns, int Start, bool IsTransposed = false>
struct BasisMatrix {
  using Transposed = BasisMatrix<Kind, Columns, Rows, Start, !IsTransposed>;
  static constexpr Symmetry symmetry = Kind;
  static constexpr int rows = Rows, columns = Columns;

  KILN_INLINE static Scalar at(int i, int j) {
    return coefficients[IsTransposed][Start + (IsTransposed ? j * Rows + i : i * Columns + j)];
  }
  KILN_INLINE static Scalar on_even(int i, int j) {
    return IsTransposed && Kind == Symmetry::odd ? at(Rows - 1 - i, j) : at(i, j);
  }
  KILN_INLINE static Scalar on_odd(int i, int j) {
    return !IsTransposed ? at(i, Columns - 1 - j) : Kind == Symmetry::odd ? at(i, j) : at(Rows - 1 - i, j);
  }
};

template <class A>
inline constexpr bool is_split = A::symmetry == Symmetry::even || A::symmetry == Symmetry::odd;

/// A running sum whose first term costs no addition. Once loops are unrolled, `is_empty` is known to the compiler.
struct Sum {
  Real value = 0;
  bool is_empty = true;

  KILN_INLINE void add(Real factor, Real term) {
    value = is_empty ? factor * term : value + factor * term;
    is_empty = false;
  }
};

/// The product of a split table with a line, a pair of mirrored rows at a time.
template <class A>
class SplitProduct {
 public:
  KILN_INLINE explicit SplitProduct(const Line<A::columns>& in) : halves_(in) {
    repeat<half>([&](int j) {
      halves_[j] = in[j] + in[last - j];
      halves_[last - j] = in[j] - in[last - j];
    });
  }

  /// Row i is `common + opposed`, and its mirror image `common - opposed`.
  KILN_INLINE void add_row(int i, Sum& common, Sum& opposed) const {
    Sum& from_even = A::symmetry == Symmetry::even ? common : opposed;
    Sum& from_odd = A::symmetry == Symmetry::even ? opposed : common;
    repeat<A::columns - half>([&](int j) { from_even.add(A::on_even(i, j), halves_[j]); });
    repeat<half>([&](int j) { from_odd.add(A::on_odd(i, j), halves_[last - j]); });
  }

 private:
  static constexpr int half = A::columns / 2, last = A::columns - 1;
  Line<A::columns> halves_;
};

template <int Rows, class... Products>
KILN_INLINE Line<Rows> sum_of(const Products&... products) {
  Line<Rows> out;
  repeat<(Rows + 1) / 2, unrolls_contractions>([&](int i) {
    Sum common, opposed;
    (products.add_row(i, common, opposed), ...);
    if (2 * i + 1 == Rows) {
      out[i] = common.value;
    } else {
      out[i] = common.value + opposed.value;
      out[Rows - 1 - i] = common.value - opposed.value;
    }
  });
  return out;
}

/// A in
template <class A>
KILN_INLINE Line<A::rows> contract(const Line<A::columns>& in) {
  if constexpr (A::symmetry == Symmetry::identity) {
    return in;
  } else if constexpr (is_split<A>) {
    return sum_of<A::rows>(SplitProduct<A>(in));
  } else {
    Line<A::rows> out;
    repeat<A::rows, unrolls_contractions>([&](int i) {
      Sum row;
      repeat<A::columns>([&](int j) { row.add(A::at(i, j), in[j]); });
      out[i] = row.value;
    });
    return out;
  }
}

/// A a + B b
template <class A, class B>
KILN_INLINE Line<A::rows> contract(const Line<A::columns>& a, const Line<B::columns>& b) {
  if constexpr (is_split<A> && is_split<B>) {
    return sum_of<A::rows>(SplitProduct<A>(a), SplitProduct<B>(b));
  } else {
    return contract<A>(a) + contract<B>(b);
  }
}

}  // namespace kiln::kernel
