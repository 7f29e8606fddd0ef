// The number that a QFunction computes with: one value on a GPU, and one per element of a SIMD batch on a CPU.
#pragma once

#include "kiln/pointwise/traits.hpp"

namespace kiln {
namespace kernel {

template <class T, int Lanes>
struct Native {
#if !KILN_GPU
  typedef T Type __attribute__((vector_size(sizeof(T) * Lanes)));  // NOLINT(modernize-use-using): g++ needs this form
#endif
};
template <class T>
struct Native<T, 1> {
  using Type = T;
};

#if !KILN_GPU
/// A batch that meets a branch goes the way of its leading lane. Lanes that would have gone the other way drop out of
/// `following`, and the kernel calls the QFunction again for them.
struct BranchState {
  int leader;
  unsigned following;
};
[[maybe_unused]] static BranchState branch_state;
#endif

}  // namespace kernel

template <class T, int Lanes>
struct Pack;

/// The result of comparing packs. `select` takes it at no cost; `if` and `?:` work too.
template <class T, int Lanes>
struct Mask {
  using Native = typename kernel::Native<T, Lanes>::Type;
  decltype(Native{} < Native{}) lanes;

  KILN_INLINE operator bool() const {
    if constexpr (Lanes == 1) {
      return lanes;
    } else {
#if !KILN_GPU
      const bool taken = lanes[kernel::branch_state.leader] != 0;
      for (int lane = 0; lane < Lanes; ++lane) {
        if ((lanes[lane] != 0) != taken) kernel::branch_state.following &= ~(1U << lane);
      }
      return taken;
#endif
    }
  }

  KILN_INLINE friend Mask operator!(Mask a) { return {!a.lanes}; }
  KILN_INLINE friend Mask operator&&(Mask a, Mask b) { return {a.lanes && b.lanes}; }
  KILN_INLINE friend Mask operator||(Mask a, Mask b) { return {a.lanes || b.lanes}; }
  KILN_INLINE friend Mask operator&&(Mask a, bool b) { return b ? a : Mask{}; }
  KILN_INLINE friend Mask operator&&(bool a, Mask b) { return b && a; }
  KILN_INLINE friend Mask operator||(Mask a, bool b) { return b ? !Mask{} : a; }
  KILN_INLINE friend Mask operator||(bool a, Mask b) { return b || a; }
};

/// A plain number that meets a pack takes the pack's precision, so `double` fields keep a float kernel in floats.
template <class T, int Lanes>
struct Pack {
  using Scalar = T;
  using Native = typename kernel::Native<T, Lanes>::Type;
  static constexpr int lanes = Lanes;
  Native native;

  Pack() = default;
  template <kernel::Plain Number>
  KILN_INLINE Pack(Number value) : native(static_cast<T>(value) - Native{}) {}

  KILN_INLINE static Pack of(Native values) {
    Pack result;
    result.native = values;
    return result;
  }

  /// The pack of lane_value(0), lane_value(1) and so on.
  template <class Function, class... Earlier>
  KILN_INLINE static Pack by_lane(const Function& lane_value, Earlier... earlier) {
    if constexpr (sizeof...(Earlier) == Lanes) {
      return of(Native{earlier...});
    } else {
      return by_lane(lane_value, earlier..., static_cast<T>(lane_value(int{sizeof...(Earlier)})));
    }
  }

  KILN_INLINE T lane([[maybe_unused]] int index) const {
    if constexpr (Lanes == 1) {
      return native;
    } else {
      return native[index];
    }
  }

  KILN_INLINE friend Pack operator+(Pack a) { return a; }
  KILN_INLINE friend Pack operator-(Pack a) { return of(-a.native); }
  KILN_INLINE friend Pack operator+(Pack a, Pack b) { return of(a.native + b.native); }
  KILN_INLINE friend Pack operator-(Pack a, Pack b) { return of(a.native - b.native); }
  KILN_INLINE friend Pack operator*(Pack a, Pack b) { return of(a.native * b.native); }
  KILN_INLINE friend Pack operator/(Pack a, Pack b) { return of(a.native / b.native); }
  KILN_INLINE Pack& operator+=(Pack b) { return *this = *this + b; }
  KILN_INLINE Pack& operator-=(Pack b) { return *this = *this - b; }
  KILN_INLINE Pack& operator*=(Pack b) { return *this = *this * b; }
  KILN_INLINE Pack& operator/=(Pack b) { return *this = *this / b; }

  KILN_INLINE friend Mask<T, Lanes> operator<(Pack a, Pack b) { return {a.native < b.native}; }
  KILN_INLINE friend Mask<T, Lanes> operator<=(Pack a, Pack b) { return {a.native <= b.native}; }
  KILN_INLINE friend Mask<T, Lanes> operator>(Pack a, Pack b) { return b < a; }
  KILN_INLINE friend Mask<T, Lanes> operator>=(Pack a, Pack b) { return b <= a; }
  KILN_INLINE friend Mask<T, Lanes> operator==(Pack a, Pack b) { return {a.native == b.native}; }
  KILN_INLINE friend Mask<T, Lanes> operator!=(Pack a, Pack b) { return {a.native != b.native}; }
};

namespace kernel {

template <class T>
inline constexpr bool is_pack = false;
template <class T, int Lanes>
inline constexpr bool is_pack<Pack<T, Lanes>> = true;

/// A number that carries no derivative.
template <class T>
concept Passive = Plain<T> || is_pack<T>;

}  // namespace kernel

/// `condition ? a : b` with both arms computed. A NaN in the arm not chosen does no harm.
template <class T, int Lanes, kernel::Passive A, kernel::Passive B>
KILN_INLINE Pack<T, Lanes> select(Mask<T, Lanes> condition, A a, B b) {
  using Result = Pack<T, Lanes>;
  return Result::of(condition.lanes ? Result(a).native : Result(b).native);
}

template <kernel::Plain Condition, class A, class B>
KILN_INLINE kernel::Common<A, B> select(Condition condition, const A& a, const B& b) {
  if (condition) return a;
  return b;
}

}  // namespace kiln
