// All that a QFunction's header needs. Kernels include it by themselves; include it to compile a header elsewhere.
#pragma once

#include "kiln/pointwise/tensor.hpp"

/// Names the members that make up a QFunction's context: numbers (double, float, int, bool) and arrays of them.
#define KILN_FIELDS(...)                                         \
  static constexpr const char* kiln_field_names = #__VA_ARGS__;  \
  template <class Visitor>                                       \
  KILN_INLINE constexpr void kiln_visit_fields(Visitor& visit) { \
    visit(__VA_ARGS__);                                          \
  }

/// Gives a weak form so many numbers at each quadrature point, as at.state. They start as zeros, and once a step is
/// accepted they become what its member next_state(at) returns.
#define KILN_STATE(numbers) static constexpr int kiln_state_size = numbers;

namespace kiln {

/// What a weak form returns: the factors of the test function v and of its gradient. Either may be Zero{}.
template <class Value, class Gradient = Zero>
struct Integrand {
  Value times_v;
  Gradient times_grad_v = {};
};

template <class Value>
Integrand(Value) -> Integrand<Value>;
template <class Value, class Gradient>
Integrand(Value, Gradient) -> Integrand<Value, Gradient>;

/// What a general QFunction with several outputs returns.
template <class... T>
struct Outputs {};

template <class Head, class... Tail>
struct Outputs<Head, Tail...> {
  Head head;
  Outputs<Tail...> tail;

  Outputs() = default;
  KILN_INLINE Outputs(const Head& first_output, const Tail&... others) : head(first_output), tail{others...} {}
};

template <class... T>
Outputs(T...) -> Outputs<T...>;

/// What a weak form on named fields returns: an Integrand for each field, in order.
template <class... T>
struct Integrands {
  Outputs<T...> of_fields;

  KILN_INLINE Integrands(const T&... integrands) : of_fields(integrands...) {}
};

template <class... T>
Integrands(T...) -> Integrands<T...>;

}  // namespace kiln
