// Small vectors and matrices of any kind of number.
#pragma once

#include "kiln/pointwise/math.hpp"

namespace kiln {

/// A term that is absent: the kernel does no work for it.
struct Zero {};

template <class T, int N>
struct Vec {
  static constexpr int size = N;
  T entries[N];

  KILN_INLINE constexpr T& operator[](int i) { return entries[i]; }
  KILN_INLINE constexpr const T& operator[](int i) const { return entries[i]; }

  template <class Wider>
  KILN_INLINE operator Vec<Wider, N>() const {
    Vec<Wider, N> result;
    KILN_UNROLL for (int i = 0; i < N; ++i) result[i] = entries[i];
    return result;
  }

  KILN_INLINE Vec& operator+=(const auto& b) { return *this = *this + b; }
  KILN_INLINE Vec& operator-=(const auto& b) { return *this = *this - b; }
  KILN_INLINE Vec& operator*=(const auto& b) { return *this = *this * b; }
  KILN_INLINE Vec& operator/=(const auto& b) { return *this = *this / b; }
};

template <class... T>
Vec(T...) -> Vec<kernel::Common<T...>, sizeof...(T)>;

/// Indexed [row][column].
template <class T, int Rows, int Columns = Rows>
using Mat = Vec<Vec<T, Columns>, Rows>;

/// The vector of entry(0), entry(1) and so on.
template <int N, class Function>
KILN_INLINE auto make_vec(const Function& entry) {
  Vec<decltype(entry(0)), N> result;
  KILN_UNROLL for (int i = 0; i < N; ++i) result[i] = entry(i);
  return result;
}

template <int Rows, int Columns = Rows, class Function>
KILN_INLINE auto make_mat(const Function& entry) {
  return make_vec<Rows>([&](int i) { return make_vec<Columns>([&](int j) { return entry(i, j); }); });
}

/// The first N entries of an array or a vector.
template <int N, class Entries>
KILN_INLINE auto first(const Entries& entries) {
  static_assert(N * sizeof(entries[0]) <= sizeof(Entries), "first<N> was given fewer than N entries");
  return make_vec<N>([&](int i) { return entries[i]; });
}

template <int N>
KILN_INLINE Mat<double, N> identity() {
  return make_mat<N>([](int i, int j) { return i == j ? 1.0 : 0.0; });
}

template <class A, class B, int N>
KILN_INLINE auto operator+(const Vec<A, N>& a, const Vec<B, N>& b) {
  return make_vec<N>([&](int i) { return a[i] + b[i]; });
}

template <class A, class B, int N>
KILN_INLINE auto operator-(const Vec<A, N>& a, const Vec<B, N>& b) {
  return make_vec<N>([&](int i) { return a[i] - b[i]; });
}

template <class A, int N>
KILN_INLINE auto operator-(const Vec<A, N>& a) {
  return make_vec<N>([&](int i) { return -a[i]; });
}

template <kernel::Number S, class A, int N>
KILN_INLINE auto operator*(const S& factor, const Vec<A, N>& a) {
  return make_vec<N>([&](int i) { return factor * a[i]; });
}

template <class A, int N, kernel::Number S>
KILN_INLINE auto operator*(const Vec<A, N>& a, const S& factor) {
  return factor * a;
}

template <class A, int N, kernel::Number S>
KILN_INLINE auto operator/(const Vec<A, N>& a, const S& divisor) {
  return (1.0 / divisor) * a;
}

/// Sums over a's first index and b's first: for vectors, the scalar product.
template <kernel::Number A, class B, int N>
KILN_INLINE auto dot(const Vec<A, N>& a, const Vec<B, N>& b) {
  auto sum = a[0] * b[0];
  KILN_UNROLL for (int i = 1; i < N; ++i) sum = sum + a[i] * b[i];
  return sum;
}

/// A matrix times a vector or a matrix.
template <class A, class B, int Rows, int N>
KILN_INLINE auto operator*(const Mat<A, Rows, N>& a, const Vec<B, N>& b) {
  return make_vec<Rows>([&](int i) { return dot(a[i], b); });
}

/// A row vector times a matrix.
template <kernel::Number A, class B, int N, int Columns>
KILN_INLINE auto operator*(const Vec<A, N>& a, const Mat<B, N, Columns>& b) {
  return dot(a, b);
}

/// The sum of the products of all matching entries.
template <class A, class B>
KILN_INLINE auto inner(const A& a, const B& b) {
  if constexpr (kernel::Number<A>) {
    return a * b;
  } else {
    auto sum = inner(a[0], b[0]);
    KILN_UNROLL for (int i = 1; i < A::size; ++i) sum = sum + inner(a[i], b[i]);
    return sum;
  }
}

template <class A, int N>
KILN_INLINE auto norm(const Vec<A, N>& a) {
  return sqrt(inner(a, a));
}

template <class A, class B, int Rows, int Columns>
KILN_INLINE auto outer(const Vec<A, Rows>& a, const Vec<B, Columns>& b) {
  return make_vec<Rows>([&](int i) { return a[i] * b; });
}

template <class A, class B>
KILN_INLINE auto cross(const Vec<A, 3>& a, const Vec<B, 3>& b) {
  return make_vec<3>([&](int i) { return a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]; });
}

template <class A, int Rows, int Columns>
KILN_INLINE auto transpose(const Mat<A, Rows, Columns>& a) {
  return make_mat<Columns, Rows>([&](int i, int j) { return a[j][i]; });
}

template <class A, int N>
KILN_INLINE auto symmetric_part(const Mat<A, N>& a) {
  return make_mat<N>([&](int i, int j) { return i == j ? a[i][i] : 0.5 * (a[i][j] + a[j][i]); });
}

template <class A, int N>
KILN_INLINE A trace(const Mat<A, N>& a) {
  A sum = a[0][0];
  KILN_UNROLL for (int i = 1; i < N; ++i) sum = sum + a[i][i];
  return sum;
}

/// The inverse times the determinant.
template <class A, int N>
KILN_INLINE Mat<A, N> adjugate(const Mat<A, N>& a) {
  static_assert(N <= 3, "adjugate, determinant and inverse take matrices of up to 3 rows");
  if constexpr (N == 1) {
    return make_mat<1>([](int, int) { return A(1); });
  } else if constexpr (N == 2) {
    return make_mat<2>([&](int i, int j) { return i == j ? a[1 - i][1 - i] : -a[i][j]; });
  } else {
    const Mat<A, 3> columns = transpose(a);
    return make_vec<3>([&](int i) { return cross(columns[(i + 1) % 3], columns[(i + 2) % 3]); });
  }
}

template <class A, int N>
KILN_INLINE A determinant(const Mat<A, N>& a) {
  return dot(adjugate(a)[0], transpose(a)[0]);
}

template <class A, int N>
KILN_INLINE Mat<A, N> inverse(const Mat<A, N>& a) {
  return adjugate(a) / determinant(a);
}

template <class T, int Lanes, class A, class B, int N>
KILN_INLINE auto select(Mask<T, Lanes> condition, const Vec<A, N>& a, const Vec<B, N>& b) {
  return make_vec<N>([&](int i) { return select(condition, a[i], b[i]); });
}

}  // namespace kiln
