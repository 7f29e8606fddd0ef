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

template <class T>
KILN_INLINE void add_to_slopes(T& terms, const T& others, const auto& factor) {
  if constexpr (requires { terms.times_v; }) {
    const auto add = [&](auto& number, const auto& other) { number.slope += factor * other.value; };
    visit_numbers(add, terms.times_v, others.times_v);
    visit_numbers(add, terms.times_grad_v, others.times_grad_v);
  } else if constexpr (requires { terms.of_fields; }) {
    add_to_slopes(terms.of_fields, others.of_fields, factor);
  } else if constexpr (requires { terms.head; }) {
    add_to_slopes(terms.head, others.head, factor);
    add_to_slopes(terms.tail, others.tail, factor);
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
    const auto vary = [&]<class T>(T& field) {
      const auto slope = component_of<sizeof...(Field)>(values, next++).slope;
      constexpr bool is_single = sizeof(T) == sizeof(float) || sizeof(slope.lane(0)) == sizeof(float);
      const T middle = field, step = (is_single ? 1e-2 : 1e-5) * (middle == 0 ? 1 : middle);
      KILN_NO_UNROLL for (int side = -1; side <= 1; side += 2) {
        field = middle + side * step;
        add_to_slopes(terms, widened<Wide>(call()), slope * (side / (2 * step)));
      }
      field = middle;
    };
    (vary(fields), ...);
    return terms;
  }
}

}  // namespace kiln::kernel
