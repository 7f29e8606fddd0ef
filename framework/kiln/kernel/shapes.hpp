// Walks over the numbers of a value, whether it is a number, a Vec, a Mat, Outputs of these, or Zero.
#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::kernel {

template <class T>
inline constexpr int numbers_in = Number<T> ? 1 : 0;
template <class T, int N>
inline constexpr int numbers_in<Vec<T, N>> = N * numbers_in<T>;

template <class A, class B>
inline constexpr bool same_shape = Number<A> && Number<B>;
template <class A, class B, int N>
inline constexpr bool same_shape<Vec<A, N>, Vec<B, N>> = same_shape<A, B>;

template <class T>
inline constexpr int outputs_in = -1;
template <class... T>
inline constexpr int outputs_in<Outputs<T...>> = sizeof...(T);

template <int Index, class... T>
KILN_INLINE const auto& output(const Outputs<T...>& outputs) {
  if constexpr (Index == 0) {
    return outputs.head;
  } else {
    return output<Index - 1>(outputs.tail);
  }
}

/// The same shape, with change(number) in place of each number.
template <class T, class Change>
KILN_INLINE auto map_numbers(const T& value, const Change& change) {
  if constexpr (Number<T>) {
    return change(value);
  } else if constexpr (numbers_in<T> > 0) {
    return make_vec<T::size>([&](int i) { return map_numbers(value[i], change); });
  } else {
    return value;
  }
}

/// Calls visit on matching numbers of values of one shape, in order.
template <class Visit, class First, class... Rest>
KILN_INLINE void visit_numbers(const Visit& visit, First& first_value, Rest&... rest) {
  if constexpr (requires { first_value[0]; }) {
    KILN_UNROLL for (int i = 0; i < First::size; ++i) visit_numbers(visit, first_value[i], rest[i]...);
  } else if constexpr (requires { first_value.head; }) {
    visit_numbers(visit, first_value.head, rest.head...);
    visit_numbers(visit, first_value.tail, rest.tail...);
  } else if constexpr (requires { value_of(first_value); }) {
    visit(first_value, rest...);
  }
}

/// One component stands alone; several form a Vec.
template <int Components, class Function>
KILN_INLINE auto by_component(const Function& component) {
  if constexpr (Components == 1) {
    return component(0);
  } else {
    return make_vec<Components>(component);
  }
}

template <int Components, class T>
KILN_INLINE const auto& component_of(const T& value, [[maybe_unused]] int component) {
  if constexpr (Components == 1 || is_same<T, Zero>) {
    return value;
  } else {
    return value[component];
  }
}

template <class T>
inline constexpr bool has_slope = is_dual<T>;
template <class T, int N>
inline constexpr bool has_slope<Vec<T, N>> = has_slope<T>;

/// A result that is not made of dual numbers has no derivative, which the compiler then knows.
template <class T>
KILN_INLINE auto slope_of(const T& value) {
  if constexpr (has_slope<T>) {
    return map_numbers(value, [](const auto& number) { return number.slope; });
  } else {
    return Zero{};
  }
}

}  // namespace kiln::kernel
