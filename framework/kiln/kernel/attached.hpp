// What a QFunction of expressions reads beside its fields: tables, and inputs, which have a value at each point.
#pragma once

#include "kiln/pointwise/tensor.hpp"

#ifndef KILN_INPUTS
#define KILN_INPUTS 0
#endif

namespace kiln::kernel {

inline constexpr int input_count = KILN_INPUTS;

/// A table's rows have the argument, the value and the slope. The last has the slope that leads to it.
inline constexpr int table_width = 3;

struct TableValue {
  double value, slope;
};

/// Piecewise linear, and constant beyond the ends.
KILN_INLINE TableValue look_up(const double* rows, long count, double x) {
  const double* last = rows + (count - 1) * table_width;
  if (x < rows[0]) return {rows[1], 0};
  if (x > last[0]) return {last[1], 0};
  while (count > 1) {
    const long half = count / 2;
    if (rows[half * table_width] <= x) rows += half * table_width;
    count -= half;
  }
  return {rows[1] + rows[2] * (x - rows[0]), rows[2]};
}

/// What a kernel makes its function from. If that has inputs, the kernel sets them anew at each point.
template <class Real>
struct PointContext {
  const void* memory;
  Real inputs[input_count > 0 ? input_count : 1];

  KILN_INLINE const void* address() const { return input_count > 0 ? this : memory; }
};

/// The context's memory, from what a kernel gives its function.
KILN_INLINE const void* memory_of(const void* context) {
  return input_count > 0 ? *static_cast<const void* const*>(context) : context;
}

/// The member `kiln_parameters` of a QFunction whose expressions use parameters that gradients are taken by.
struct Parameters {
  long chosen = -1;

  /// The position tells the kernel's type of number.
  template <class Real, int Dimension>
  KILN_INLINE auto operator()([[maybe_unused]] long number, double value, const Vec<Real, Dimension>& /*x*/) const {
#ifdef KILN_BY_PARAMETER
    return Dual<Real>(value, number == chosen ? 1 : 0);
#else
    return Real(value);
#endif
  }
};

/// The member `kiln_attached` of such a QFunction.
struct Attached {
  /// Each table's start among these numbers and its count of rows, and then the rows. They stay in the context's
  /// memory, since a copy that is indexed at run time would not fit registers.
  const double* tables = nullptr;
  const void* point = nullptr;

  /// The position tells the kernel's type of number.
  template <class Real, int Dimension>
  KILN_INLINE Real input(int number, const Vec<Real, Dimension>& /*x*/) const {
    return static_cast<const PointContext<Real>*>(point)->inputs[number];
  }

  template <Number T>
  KILN_INLINE auto table(long number, const T& x) const {
    const double* rows = tables + static_cast<long>(tables[2 * number]);
    const auto count = static_cast<long>(tables[2 * number + 1]);
    if constexpr (Plain<T>) {
      return look_up(rows, count, x).value;
    } else {
      using Real = decltype(value_of(x));
      TableValue found[Real::lanes];
      for (int lane = 0; lane < Real::lanes; ++lane) found[lane] = look_up(rows, count, value_of(x).lane(lane));
      const Real value = Real::by_lane([&](int lane) { return found[lane].value; });
      if constexpr (is_dual<T>) {
        return T(value, x.slope * Real::by_lane([&](int lane) { return found[lane].slope; }));
      } else {
        return value;
      }
    }
  }
};

}  // namespace kiln::kernel
