// The adaptors of weak_form.hpp for named fields. After the place and the clock, their arguments are the value, the
// gradient and the history of each field in turn.
#pragma once

#include "kiln/kernel/adaptors/branches.hpp"
#include "kiln/kernel/adaptors/tangent.hpp"
#include "kiln/kernel/adaptors/weak_form.hpp"
#include "kiln/kernel/named_at.hpp"

namespace kiln::kernel {

template <class Names>
class NamedPoint {
 public:
  /// The parts of `at`, in physical space, as Outputs.
  template <class... Argument>
  KILN_INLINE static auto parts(const Placement& place, const Clock& clock, const Argument&... arguments) {
    return convert<0, (has_slope<Argument> || ...)>(place, clock, Outputs<Argument...>(arguments...));
  }

  template <class... Part>
  KILN_INLINE static auto at(const Placement& place, const Clock& clock, const Outputs<Part...>& rest,
                             const auto&... earlier) {
    if constexpr (sizeof...(Part) == 0) {
      return named_at<Names>(
          Everywhere<Real, dimension>{place.x, clock.time, place.normal(), place.element_volume(), clock.step},
          earlier...);
    } else {
      return at(place, clock, rest.tail, earlier..., rest.head);
    }
  }

 private:
  // Where one unknown is a dual number all are, so that a form can add the terms of one to those of another.
  template <bool IsDual>
  KILN_INLINE static auto widened(const auto& part) {
    if constexpr (IsDual) {
      return map_numbers(part, [](const auto& number) { return Dual<Real>(number); });
    } else {
      return part;
    }
  }

  template <int Field, bool HasSlopes, class... Argument>
  KILN_INLINE static auto convert(const Placement& place, const Clock& clock, const Outputs<Argument...>& rest,
                                  const auto&... earlier) {
    if constexpr (sizeof...(Argument) == 0) {
      return Outputs{earlier...};
    } else {
      constexpr bool is_dual = HasSlopes && Field < Names::unknowns;
      const auto value = widened<is_dual>(rest.head);
      return convert<Field + 1, HasSlopes>(place, clock, rest.tail.tail.tail, earlier..., value,
                                           widened<is_dual>(place.physical(rest.tail.head)),
                                           rate_of(clock, value, rest.tail.tail.head));
    }
  }
};

/// Its results are the value and the gradient of each unknown field in turn, times Sign.
template <class Form, class Names, int Sign>
struct NamedForm {
  Form form;

  KILN_INLINE explicit NamedForm(const void* context) : form(context) {}

  KILN_INLINE auto operator()(const Placement& place, const Clock& clock, const auto&... arguments) const {
    const auto parts = NamedPoint<Names>::parts(place, clock, arguments...);
    return results<0, 0>(place, parts, form(NamedPoint<Names>::at(place, clock, parts)));
  }

 private:
  /// `First` is the field's first component among all.
  template <int Field, int First, class Value, class Gradient, class... Later>
  KILN_INLINE static auto results(const Placement& place, const Outputs<Value, Gradient, Later...>& parts,
                                  const auto& returned, const auto&... earlier) {
    const auto integrand = checked<Value, Gradient>(integrand_of<Field, First, numbers_in<Value>>(returned));
    const auto value = weighted(integrand.times_v, [&](const auto& term) { return place.measure() * term; });
    const auto flux = weighted(integrand.times_grad_v, [&](const auto& term) { return place.weighted_flux(term); });
    if constexpr (Field + 1 == Names::unknowns) {
      return Outputs{earlier..., value, flux};
    } else {
      return results<Field + 1, First + numbers_in<Value>>(place, parts.tail.tail.tail, returned, earlier..., value,
                                                           flux);
    }
  }

  template <int Field, int First, int Count, class... T>
  KILN_INLINE static auto integrand_of(const Integrands<T...>& returned) {
    static_assert(sizeof...(T) == Names::unknowns, "A weak form must return one Integrand for each field");
    return output<Field>(returned.of_fields);
  }

  /// A load may give one Vec for the components of all fields.
  template <int Field, int First, int Count, class Returned>
  KILN_INLINE static auto integrand_of(const Returned& returned) {
    if constexpr (Names::unknowns == 1) {
      return returned;
    } else {
      static_assert(is_same<Returned, Integrand<Vec<decltype(first_of(returned)), Names::components>>>,
                    "A weak form on several fields must return Integrands{...}, with an Integrand for each field");
      return Integrand{components_of<Names::components, First, Count>(returned.times_v)};
    }
  }

  template <class T, int N>
  static T first_of(const Integrand<Vec<T, N>>&);
  static Zero first_of(const auto&);

  template <class Term>
  KILN_INLINE static auto weighted(const Term& term, const auto& weigh) {
    if constexpr (is_same<Term, Zero>) {
      return Zero{};
    } else if constexpr (Sign < 0) {
      return -weigh(term);
    } else {
      return weigh(term);
    }
  }
};

template <class Form, class Names, int Sign>
inline constexpr bool has_named_fields<Branching<NamedForm<Form, Names, Sign>>> = true;

template <class Function, class Names, bool IsIntegrated>
struct NamedSampled {
  Function function;

  KILN_INLINE explicit NamedSampled(const void* context) : function(context) {}

  KILN_INLINE auto operator()(const Placement& place, const Clock& clock, const auto&... arguments) const {
    using Point = NamedPoint<Names>;
    return sample_of<IsIntegrated>(place, function(Point::at(place, clock, Point::parts(place, clock, arguments...))));
  }
};

template <class Form, class Names>
struct NextState {
  Form form;

  KILN_INLINE explicit NextState(const void* context) : form(context) {}

  KILN_INLINE auto operator()(const Placement& place, const Clock& clock, const auto&... arguments) const {
    using Point = NamedPoint<Names>;
    const auto at = Point::at(place, clock, Point::parts(place, clock, arguments...));
    static_assert(
        requires { form.next_state(at); }, "A form with KILN_STATE needs auto next_state(const auto& at) const");
    const auto next = form.next_state(at);
    static_assert(numbers_in<decltype(1.0 * next)> == Form::kiln_state_size,
                  "next_state must return as many numbers as KILN_STATE says");
    return next;
  }
};

}  // namespace kiln::kernel
