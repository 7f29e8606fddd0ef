// Derivatives by a member of a QFunction. A plain number cannot carry a slope, so these are central differences of the
// function at one point.
#pragma once

#include "kiln/kernel/shapes.hpp"

namespace kiln::kernel {

template <class T>
KILN_INLINE auto map_terms(const T& terms, const auto& change);

template <class... T>
KILN_INLINE auto map_each(const Outputs<T...>& terms, const auto& change, const auto& join, const auto&... earlier) {
  if constexpr (sizeof...(T) == 0) {
    return join(earlier...);
  } else {
    return map_each(terms.tail, change, join, earlier..., map_terms(terms.head, change));
  }
}

/// map_numbers, for whatever a QFunction returns.
template <class T>
KILN_INLINE auto map_terms(const T& terms, const auto& change) {
  if constexpr (requires { terms.times_v; }) {
    return Integrand{map_numbers(terms.times_v, change), map_numbers(terms.times_grad_v, change)};
  } else if constexpr (requires { terms.of_fields; }) {
    return map_each(terms.of_fields, change, [](const auto&... parts) { return Integrands{parts...}; });
  } else if constexpr (requires { terms.head; }) {
    return map_each(terms, change, [](const auto&... parts) { return Outputs{parts...}; });
  } else {
    return map_numbers(terms, change);
  }
}

/// visit_numbers, likewise.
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
  } else {
    visit_numbers(visit, terms, rest...);
  }
}

template <class Terms>
struct Difference {
  Terms above, below;
  double step;  ///< 0 if no step changes any term.
};

/// call(middle + step) and call(middle - step), as numbers of type Real.
template <class Real>
KILN_INLINE auto difference_of(const auto& call, double middle, double step) {
  const auto values_at = [&](double place) {
    return map_terms(call(place), [](const auto& number) { return Real(value_of(number)); });
  };
  return Difference<decltype(values_at(middle))>{values_at(middle + step), values_at(middle - step), step};
}

/// Whether some term has changed by more than this share of itself.
template <class Real>
KILN_INLINE auto exceeds(const auto& difference, double share) {
  decltype(Real() == Real()) does{};
  visit_terms([&](Real a, Real b) { does = does || abs(a - b) > share * abs(a + b); }, difference.above,
              difference.below);
  return does;
}

/// A value at or near 0 tells nothing of its units, so the step grows from `share` of it until it changes a term by
/// far more than round-off. This gives up early, as a Jacobian may.
template <class Real>
KILN_INLINE auto clear_difference(const auto& call, double middle, double share) {
  auto found = difference_of<Real>(call, middle, middle == 0 ? 1e-30 : share * middle);
  KILN_NO_UNROLL for (int attempts = middle == 0 ? 20 : 4; attempts > 0; --attempts) {
    if (exceeds<Real>(found, share / 100)) return found;
    if (attempts > 1) found = difference_of<Real>(call, middle, 100 * found.step);
  }
  found.step = 0;
  return found;
}

/// The same for a gradient, which may miss no effect. If none is clear, it is the last step whose effect still grew
/// with it; or 0. Where the function ends at `middle`, as a root does at 0, it is the first step.
template <class Real>
KILN_INLINE double first_step(const auto& call, double middle) {
  constexpr double share = 1e-4, longest = 1e40;
  const double shortest = max(share * abs(middle), 1e-30);
  double step = shortest, faint = 0, least_effect = 1e-12;
  KILN_NO_UNROLL while (step < max(longest, 2 * shortest)) {
    const auto found = difference_of<Real>(call, middle, step);
    decltype(Real() == Real()) has_ended{};
    visit_terms([&](Real a, Real b) { has_ended = has_ended || !isfinite(a - b); }, found.above, found.below);
    if (has_ended) return step == shortest ? step : faint;
    if (exceeds<Real>(found, share / 100)) return step;
    if (exceeds<Real>(found, least_effect)) faint = step, least_effect *= 100;
    step *= 100;
  }
  return faint;
}

/// The derivative of call at `middle`, to about ten digits. The step shrinks until two in turn agree, as it must where
/// the number's size says little of how fast it acts, and Richardson's extrapolation then joins those two.
template <class Real>
KILN_INLINE auto central_slope(const auto& call, double middle) {
  const auto first = difference_of<Real>(call, middle, first_step<Real>(call, middle));
  auto best = map_terms(first.above, [](Real) { return Real(0); }), wide = best;
  if (first.step == 0) return best;
  double step = first.step;
  visit_terms([&](Real& slope, Real a, Real b) { slope = (a - b) / (2 * step); }, wide, first.above, first.below);

  best = wide;
  Real least_gap = 2;
  KILN_NO_UNROLL for (int attempts = 10; attempts > 0; --attempts) {
    step /= 4;
    const auto next = difference_of<Real>(call, middle, step);
    auto joined = best;
    Real gap = 0;
    visit_terms(
        [&](Real& extrapolated, Real& slope, Real a, Real b) {
          const Real narrow = (a - b) / (2 * step), round_off = 1e-14 * (abs(a) + abs(b)) / abs(step);
          const Real miss = abs(narrow - slope);
          gap = max(gap, select(miss <= round_off, 0.0, miss / (abs(narrow) + abs(slope))));
          extrapolated = narrow + (narrow - slope) / 15;
          slope = narrow;
        },
        joined, wide, next.above, next.below);
    if (gap < least_gap) least_gap = gap, best = joined;
    if (gap < 1e-6) break;
  }
  return best;
}

}  // namespace kiln::kernel
