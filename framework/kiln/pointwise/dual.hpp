#pragma once

#include "kiln/pointwise/pack.hpp"

namespace kiln {

/// A number with its derivative in one direction. A QFunction called on these gives its own Jacobian.
template <class T>
struct Dual {
  T value, slope;

  Dual() = default;
  KILN_INLINE Dual(T its_value, T its_slope) : value(its_value), slope(its_slope) {}
  template <kernel::Passive Number>
  KILN_INLINE Dual(Number constant) : value(constant), slope(0) {}

  KILN_INLINE Dual& operator+=(const auto& b) { return *this = *this + b; }
  KILN_INLINE Dual& operator-=(const auto& b) { return *this = *this - b; }
  KILN_INLINE Dual& operator*=(const auto& b) { return *this = *this * b; }
  KILN_INLINE Dual& operator/=(const auto& b) { return *this = *this / b; }
};

namespace kernel {

template <class T>
inline constexpr bool is_dual = false;
template <class T>
inline constexpr bool is_dual<Dual<T>> = true;

template <class T>
concept Number = Passive<T> || is_dual<T>;

template <class A, class B>
concept EitherDual = Number<A> && Number<B> && (is_dual<A> || is_dual<B>);

}  // namespace kernel

/// The number without its derivative.
template <kernel::Number T>
KILN_INLINE auto value_of(const T& a) {
  if constexpr (kernel::is_dual<T>) {
    return a.value;
  } else {
    return a;
  }
}

// A passive operand has its own forms: compilers may not drop a product with a zero slope.
// clang-format off
template <class T> KILN_INLINE Dual<T> operator+(Dual<T> a) { return a; }
template <class T> KILN_INLINE Dual<T> operator-(Dual<T> a) { return {-a.value, -a.slope}; }

template <class T> KILN_INLINE Dual<T> operator+(Dual<T> a, Dual<T> b) { return {a.value + b.value, a.slope + b.slope}; }
template <class T> KILN_INLINE Dual<T> operator-(Dual<T> a, Dual<T> b) { return {a.value - b.value, a.slope - b.slope}; }
template <class T> KILN_INLINE Dual<T> operator*(Dual<T> a, Dual<T> b) {
  return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}
template <class T> KILN_INLINE Dual<T> operator/(Dual<T> a, Dual<T> b) {
  const T inverse = 1 / b.value, ratio = a.value * inverse;
  return {ratio, (a.slope - ratio * b.slope) * inverse};
}

template <class T, kernel::Passive B> KILN_INLINE Dual<T> operator+(Dual<T> a, B b) { return {a.value + b, a.slope}; }
template <class T, kernel::Passive B> KILN_INLINE Dual<T> operator-(Dual<T> a, B b) { return {a.value - b, a.slope}; }
template <class T, kernel::Passive B> KILN_INLINE Dual<T> operator*(Dual<T> a, B b) { return {a.value * b, a.slope * b}; }
template <class T, kernel::Passive B> KILN_INLINE Dual<T> operator/(Dual<T> a, B b) { return a * (1 / T(b)); }

template <kernel::Passive A, class T> KILN_INLINE Dual<T> operator+(A a, Dual<T> b) { return b + a; }
template <kernel::Passive A, class T> KILN_INLINE Dual<T> operator-(A a, Dual<T> b) { return {a - b.value, -b.slope}; }
template <kernel::Passive A, class T> KILN_INLINE Dual<T> operator*(A a, Dual<T> b) { return b * a; }
template <kernel::Passive A, class T> KILN_INLINE Dual<T> operator/(A a, Dual<T> b) {
  const T inverse = 1 / b.value, ratio = a * inverse;
  return {ratio, -ratio * inverse * b.slope};
}
// clang-format on

#define KILN_COMPARE_VALUES(sign)                          \
  template <class A, class B>                              \
    requires kernel::EitherDual<A, B>                      \
  KILN_INLINE auto operator sign(const A& a, const B& b) { \
    return value_of(a) sign value_of(b);                   \
  }
KILN_COMPARE_VALUES(<)
KILN_COMPARE_VALUES(<=)
KILN_COMPARE_VALUES(>)
KILN_COMPARE_VALUES(>=)
KILN_COMPARE_VALUES(==)
KILN_COMPARE_VALUES(!=)
#undef KILN_COMPARE_VALUES

template <class T, int Lanes, class A, class B>
  requires kernel::EitherDual<A, B>
KILN_INLINE Dual<Pack<T, Lanes>> select(Mask<T, Lanes> condition, const A& a, const B& b) {
  const Dual<Pack<T, Lanes>> yes = a, no = b;
  return {select(condition, yes.value, no.value), select(condition, yes.slope, no.slope)};
}

}  // namespace kiln
