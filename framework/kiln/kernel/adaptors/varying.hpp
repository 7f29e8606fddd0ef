// Gives a weak form's fields, which are plain numbers, the values that expressions have at a point.
#pragma once

#include "kiln/kernel/shapes.hpp"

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

/// What a form returns, with every number a Wide.
template <class Wide, class T>
KILN_INLINE auto widened(const T& terms, const auto&... earlier) {
  const auto widen = [](const auto& number) { return Wide(number); };
  if constexpr (requires { terms.times_v; }) {
    return Integrand{map_numbers(terms.times_v, widen), map_numbers(terms.times_grad_v, widen)};
  } else if constexpr (requires { terms.of_fields; }) {
    return widened<Wide>(terms.of_fields);
  } else if constexpr (requires { terms.head; }) {
    return widened<Wide>(terms.tail, earlier..., widened<Wide>(terms.head));
  } else {
    return Integrands{earlier...};
  }
}

/// visit_numbers, for what forms return.
template <class First, class... Rest>
KILN_INLINE void visit_terms(const auto& visit, First& terms, Rest&... rest) {
  if constexpr (requires { terms.times_v; }) {
    visit_numbers(visit, terms.times_v, rest.times_v...);
    visit_numbers(visit, terms.times_grad_v, rest.times_grad_v...);
  } else if constexpr (requires { terms.of_fields; }) {
    visit_terms(visit, terms.of_fields, rest.of_fields...);
  } else if constexpr (requires { terms.head; }) {
    visit_terms(visit, terms.head, rest.head...);
    visit_terms(visit, terms.tail, rest.tail...);
  }
}

/// Adds `slope` times the derivative by the field, as a central difference. A value at or near 0 tells nothing of the
/// field's units, so the step grows until it changes a term by far more than round-off.
template <class Wide, class T>
KILN_INLINE void add_derivative(auto& terms, const auto& call, T& field, const auto& slope) {
  constexpr bool is_single = sizeof(T) == sizeof(float) || sizeof(slope.lane(0)) == sizeof(float);
  constexpr double share = is_single ? 1e-2 : 1e-5;
  const T middle = field;
  double step = middle == 0 ? 1e-30 : share * middle;
  KILN_NO_UNROLL for (int attempts = middle == 0 ? 20 : 4; attempts > 0; --attempts, step *= 100) {
    field = static_cast<T>(middle + step);
    const auto above = widened<Wide>(call());
    field = static_cast<T>(middle - step);
    const auto below = widened<Wide>(call());
    field = middle;
    decltype(slope == slope) is_clear{};
    visit_terms(
        [&](const Wide& a, const Wide& b) {
          is_clear = is_clear || abs(a.value - b.value) > share / 100 * abs(a.value + b.value);
        },
        above, below);
    if (!is_clear) continue;
    const auto factor = slope / (2 * step);
    return visit_terms([&](Wide& sum, const Wide& a, const Wide& b) { sum.slope += factor * (a.value - b.value); },
                       terms, above, below);
  }
}

/// call(), with fields whose values depend on the unknown. A plain number cannot carry a slope, so their share of the
/// Jacobian is a central difference. The residual is exact all the same.
template <class Values, class... Field>
KILN_INLINE auto call_with(const auto& call, const Values& values, Field&... fields) {
  set_plain(values, fields...);
  if constexpr (!has_slope<Values>) {
    return call();
  } else {
    using Wide = decltype(+component_of<sizeof...(Field)>(values, 0));
    auto terms = widened<Wide>(call());
    int next = 0;
    (add_derivative<Wide>(terms, call, fields, component_of<sizeof...(Field)>(values, next++).slope), ...);
    return terms;
  }
}

}  // namespace kiln::kernel
