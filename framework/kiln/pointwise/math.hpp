// The functions of <cmath>, for plain numbers, packs and dual numbers alike.
#pragma once

#include "kiln/pointwise/dual.hpp"

// The target's own function, on a float or a double.
#if KILN_GPU
#define KILN_NATIVE(name, ...) ::name(__VA_ARGS__)
#else
#define KILN_NATIVE(name, ...) __builtin_##name(__VA_ARGS__)
#endif

namespace kiln {
namespace kernel {

/// f(a) from f and its derivative at a's value. An infinite derivative, like that of sqrt at 0, times no change is no
/// change.
template <class T, class Derivative>
KILN_INLINE Dual<T> chain(const Dual<T>& a, const T& value, const Derivative& derivative) {
  return {value, select(a.slope == 0, 0.0, a.slope * derivative)};
}

}  // namespace kernel

#define KILN_PASSIVE_FUNCTION(name)                                                            \
  template <kernel::Plain T>                                                                   \
  KILN_INLINE double name(T a) {                                                               \
    return KILN_NATIVE(name, static_cast<double>(a));                                          \
  }                                                                                            \
  template <class T, int Lanes>                                                                \
  KILN_INLINE Pack<T, Lanes> name(Pack<T, Lanes> a) {                                          \
    return Pack<T, Lanes>::by_lane([&](int lane) { return KILN_NATIVE(name, a.lane(lane)); }); \
  }

// `derivative` is in terms of the argument x and the result y.
#define KILN_FUNCTION(name, derivative)        \
  KILN_PASSIVE_FUNCTION(name)                  \
  template <class T>                           \
  KILN_INLINE Dual<T> name(const Dual<T>& a) { \
    const T x = a.value, y = name(x);          \
    return kernel::chain(a, y, derivative);    \
  }

KILN_PASSIVE_FUNCTION(sin)
KILN_FUNCTION(cos, -sin(x))
template <class T>
KILN_INLINE Dual<T> sin(const Dual<T>& a) {
  return kernel::chain(a, sin(a.value), cos(a.value));
}
KILN_FUNCTION(sqrt, 0.5 / y)
KILN_FUNCTION(cbrt, 1 / (3 * y * y))
KILN_FUNCTION(exp, y)
KILN_FUNCTION(exp2, 0.6931471805599453 * y)
KILN_FUNCTION(expm1, y + 1)
KILN_FUNCTION(log, 1 / x)
KILN_FUNCTION(log2, 1.4426950408889634 / x)
KILN_FUNCTION(log10, 0.4342944819032518 / x)
KILN_FUNCTION(log1p, 1 / (1 + x))
KILN_FUNCTION(tan, 1 + y * y)
KILN_FUNCTION(asin, 1 / sqrt(1 - x * x))
KILN_FUNCTION(acos, -1 / sqrt(1 - x * x))
KILN_FUNCTION(atan, 1 / (1 + x * x))
KILN_FUNCTION(sinh, sqrt(1 + y * y))
KILN_FUNCTION(cosh, sinh(x))
KILN_FUNCTION(tanh, 1 - y * y)
KILN_FUNCTION(asinh, 1 / sqrt(x * x + 1))
KILN_FUNCTION(acosh, 1 / sqrt(x * x - 1))
KILN_FUNCTION(atanh, 1 / (1 - x * x))
KILN_FUNCTION(erf, 1.1283791670955126 * exp(-x * x))
KILN_FUNCTION(erfc, -1.1283791670955126 * exp(-x * x))
KILN_FUNCTION(fabs, select(x < 0, -1.0, 1.0))
KILN_FUNCTION(floor, 0.0)
KILN_FUNCTION(ceil, 0.0)
KILN_FUNCTION(round, 0.0)
KILN_FUNCTION(trunc, 0.0)
#undef KILN_FUNCTION
#undef KILN_PASSIVE_FUNCTION

#define KILN_PASSIVE_FUNCTION_OF_TWO(name)                                                             \
  template <kernel::Passive A, kernel::Passive B>                                                      \
  KILN_INLINE auto name(A a, B b) {                                                                    \
    if constexpr (kernel::Plain<A> && kernel::Plain<B>) {                                              \
      return KILN_NATIVE(name, static_cast<double>(a), static_cast<double>(b));                        \
    } else {                                                                                           \
      using Result = kernel::Common<A, B>;                                                             \
      const Result x = a, y = b;                                                                       \
      return Result::by_lane([&](int lane) { return KILN_NATIVE(name, x.lane(lane), y.lane(lane)); }); \
    }                                                                                                  \
  }
KILN_PASSIVE_FUNCTION_OF_TWO(atan2)
KILN_PASSIVE_FUNCTION_OF_TWO(hypot)
KILN_PASSIVE_FUNCTION_OF_TWO(fmod)
namespace kernel {
KILN_PASSIVE_FUNCTION_OF_TWO(pow)
}
#undef KILN_PASSIVE_FUNCTION_OF_TWO

template <class A, class B>
  requires kernel::EitherDual<A, B>
KILN_INLINE auto atan2(const A& a, const B& b) {
  const kernel::Common<A, B> y = a, x = b;
  const auto turn = x.value * y.slope - y.value * x.slope;
  return Dual(atan2(y.value, x.value), select(turn == 0, 0.0, turn / (x.value * x.value + y.value * y.value)));
}

template <class A, class B>
  requires kernel::EitherDual<A, B>
KILN_INLINE auto hypot(const A& a, const B& b) {
  return sqrt(a * a + b * b);
}

template <class A, class B>
  requires kernel::EitherDual<A, B>
KILN_INLINE auto fmod(const A& a, const B& b) {
  return a - b * trunc(value_of(a) / value_of(b));
}

/// An exponent of integer type gives products, which is far quicker.
template <kernel::Number A, kernel::Number B>
KILN_INLINE auto pow(const A& base, const B& exponent) {
  if constexpr (kernel::Whole<B>) {
    kernel::Common<A, double> result = 1.0, square = base;
    const long count = exponent;
    for (long left = count < 0 ? -count : count; left > 0; left /= 2, square = square * square) {
      if (left % 2 == 1) result = result * square;
    }
    return count < 0 ? 1.0 / result : result;
  } else if constexpr (kernel::is_dual<B>) {
    const B x = base;
    const B by_base = pow(x, exponent.value);
    const auto by_exponent = select(by_base.value == 0, 0.0, by_base.value * log(x.value));
    return B(by_base.value, by_base.slope + kernel::chain(exponent, by_base.value, by_exponent).slope);
  } else if constexpr (kernel::is_dual<A>) {
    const auto derivative = select(exponent == 0, 0.0, exponent * kernel::pow(base.value, exponent - 1));
    return kernel::chain(base, kernel::pow(base.value, exponent), derivative);
  } else {
    return kernel::pow(base, exponent);
  }
}

template <kernel::Number T>
KILN_INLINE T abs(const T& a) {
  return select(a < 0, -a, a);
}

/// -1, 0 or 1.
template <kernel::Number T>
KILN_INLINE auto sign(const T& a) {
  return select(a < 0, -1.0, select(a > 0, 1.0, 0.0));
}

template <kernel::Number A, kernel::Number B>
KILN_INLINE auto min(const A& a, const B& b) {
  return select(b < a, b, a);
}

template <kernel::Number A, kernel::Number B>
KILN_INLINE auto max(const A& a, const B& b) {
  return select(a < b, b, a);
}

template <kernel::Number A, kernel::Number B>
KILN_INLINE auto fmin(const A& a, const B& b) {
  return min(a, b);
}

template <kernel::Number A, kernel::Number B>
KILN_INLINE auto fmax(const A& a, const B& b) {
  return max(a, b);
}

template <kernel::Number A, kernel::Number B>
KILN_INLINE auto copysign(const A& size, const B& direction) {
  return select(direction < 0, -abs(size), abs(size));
}

template <kernel::Number A, kernel::Number B, kernel::Number C>
KILN_INLINE auto fma(const A& a, const B& b, const C& c) {
  return a * b + c;
}

template <kernel::Number T>
KILN_INLINE auto isnan(const T& a) {
  return a != a;  // NOLINT(misc-redundant-expression)
}

template <kernel::Number T>
KILN_INLINE auto isfinite(const T& a) {
  return a * 0 == 0;
}

}  // namespace kiln
