// Gives a weak form's fields, which are plain numbers, the values that expressions have at a point.
#pragma once

#include "kiln/kernel/adaptors/differences.hpp"

namespace kiln::kernel {

/// On a CPU this is a branch: the lanes that have another value drop out, and are called again.
template <Number T>
KILN_INLINE double plain_value(const T& number) {
  const auto value = value_of(number);
  if constexpr (Plain<decltype(+value)>) {
    return value;
  } else {
#if KILN_GPU
    return value.native;
#else
    const auto leading = value.lane(value.lanes == 1 ? 0 : branch_state.leader);
    static_cast<void>(static_cast<bool>(value == leading));
    return leading;
#endif
  }
}

template <class... Field>
KILN_INLINE void set_plain(const auto& values, Field&... fields) {
  int next = 0;
  ((fields = static_cast<Field>(plain_value(component_of<sizeof...(Field)>(values, next++)))), ...);
}

/// Adds `slope` times the derivative by the field. One difference serves a Jacobian, but not a gradient.
template <class Wide, class T>
KILN_INLINE void add_derivative(auto& terms, const auto& call, T& field, const auto& slope) {
  using Real = decltype(Wide::value);
  const T middle = field;
  const auto call_at = [&](double value) {
    field = static_cast<T>(value);
    const auto result = call();
    field = middle;
    return result;
  };
#ifdef KILN_BY_PARAMETER
  static_assert(is_same<T, double>, "A gradient needs the form's fields to be doubles");
  if (slope == 0) return;
  const auto slopes = central_slope<Real>(call_at, middle);
  visit_terms([&](Wide& sum, Real by_field) { sum.slope += slope * by_field; }, terms, slopes);
#else
  constexpr bool is_single = sizeof(T) == sizeof(float) || sizeof(slope.lane(0)) == sizeof(float);
  const auto found = clear_difference<Real>(call_at, middle, is_single ? 1e-2 : 1e-5);
  if (found.step == 0) return;
  const auto factor = slope / (2 * found.step);
  visit_terms([&](Wide& sum, Real a, Real b) { sum.slope += factor * (a - b); }, terms, found.above, found.below);
#endif
}

/// call(), with fields whose values may depend on the unknown or on a parameter. Their share of a derivative is a
/// central difference. The residual is exact all the same.
template <class Values, class... Field>
KILN_INLINE auto call_with(const auto& call, const Values& values, Field&... fields) {
  set_plain(values, fields...);
  if constexpr (!has_slope<Values>) {
    return call();
  } else {
    using Wide = decltype(+component_of<sizeof...(Field)>(values, 0));
    auto terms = map_terms(call(), [](const auto& number) { return Wide(number); });
    int next = 0;
    (add_derivative<Wide>(terms, call, fields, component_of<sizeof...(Field)>(values, next++).slope), ...);
    return terms;
  }
}

}  // namespace kiln::kernel
