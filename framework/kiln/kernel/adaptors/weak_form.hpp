// Adaptors that make general QFunctions of functions of `at`. The host's AtInputs lists their arguments.
#pragma once

#include "kiln/kernel/at.hpp"
#include "kiln/kernel/element/point.hpp"

namespace kiln::kernel {

/// Without a history the rate is a passive zero, so that its terms vanish from the Jacobian.
template <class U, class History>
KILN_INLINE auto rate_of(const Clock& clock, const U& u, const History& history) {
  if constexpr (is_same<History, Zero>) {
    return map_numbers(u, [](const auto&) { return Real(0); });
  } else {
    return clock.shift * u + history;
  }
}

KILN_INLINE auto at_point(const Placement& place, const Clock& clock, const auto& u, const auto& gradient,
                          const auto& history, const auto& known, const auto& known_gradient) {
  return make_at(place.x, clock.time, place.normal(), place.element_volume(), u, place.physical(gradient),
                 rate_of(clock, u, history), known, place.physical(known_gradient));
}

template <class U, class GradU, class Result>
KILN_INLINE auto checked(const Result& result) {
  static_assert(requires { result.times_v; }, "A weak form must return Integrand{factor of v, factor of grad v}");
  using Value = decltype(result.times_v);
  using Flux = decltype(result.times_grad_v);
  static_assert(is_same<Value, Zero> || same_shape<Value, U>,
                "The Integrand's first term, the factor of v, must be Zero{} or have the shape of at.u");
  static_assert(is_same<Flux, Zero> || same_shape<Flux, GradU>,
                "The Integrand's second term, the factor of grad v, must be Zero{} or have the shape of at.grad_u, "
                "which needs uses_gradients");
  return result;
}

/// With Repeats above 1, the form is for a scalar and is called for each of that many components.
template <class Form, int Repeats>
struct WeakForm {
  Form form;

  KILN_INLINE explicit WeakForm(const void* context) : form(context) {}

  template <class U, class Gradient>
  KILN_INLINE auto operator()(const Placement& place, const Clock& clock, const U& u, const Gradient& gradient,
                              const auto& history, const auto&... known) const {
    const auto terms = make_vec<Repeats>([&](int c) {
      const auto at = at_point(place, clock, component_of<Repeats>(u, c), component_of<Repeats>(gradient, c),
                               component_of<Repeats>(history, c), known...);
      return checked<decltype(at.u), decltype(at.grad_u)>(form(at));
    });
    const auto value = weighted<decltype(terms[0].times_v)>([&](auto c) { return place.measure() * terms[c].times_v; });
    const auto flux =
        weighted<decltype(terms[0].times_grad_v)>([&](auto c) { return place.weighted_flux(terms[c].times_grad_v); });
    return Outputs{value, flux};
  }

 private:
  template <class Term>
  KILN_INLINE static auto weighted(const auto& component) {
    if constexpr (is_same<Term, Zero>) {
      return Zero{};
    } else {
      return by_component<Repeats>(component);
    }
  }
};

/// A quantity with its weight in a sum: the measure for an integral, or 1 for a mean at the nodes.
template <bool IsIntegrated>
KILN_INLINE auto sample_of(const Placement& place, const auto& value) {
  if constexpr (IsIntegrated) {
    static_assert(Number<decltype(1.0 * value)>, "A quantity must be one number to be integrated or compared");
    return Vec{Common<decltype(+value), Real>(value), place.measure()};
  } else {
    return Outputs{value, 1};
  }
}

template <class Function, bool IsIntegrated>
struct Sampled {
  Function function;

  KILN_INLINE explicit Sampled(const void* context) : function(context) {}

  KILN_INLINE auto operator()(const Placement& place, const auto&... parts) const {
    return sample_of<IsIntegrated>(place, function(at_point(place, parts...)));
  }
};

}  // namespace kiln::kernel
