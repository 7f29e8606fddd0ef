// The transposed derivative of a general QFunction, as a general QFunction.
#pragma once

#include "kiln/kernel/adaptors/tangent.hpp"

namespace kiln::kernel {

/// In the place of an argument's first column: it is passed on as it is, or as dual numbers that never vary.
inline constexpr int plain_argument = -1, steady_argument = -2;

/// It takes a weight for each of the function's Weights results, and then the function's own arguments, whose numbers
/// are the Columns from each First on. It returns, for each of those arguments, the derivative of the weighted results
/// by it. Without weights the function must give a Vec of an integrand and its measure.
template <class Function, int Weights, int Columns, int... First>
struct Pullback {
  Function function;

  KILN_INLINE explicit Pullback(const void* context) : function(context) {}

  template <class... Argument>
  KILN_INLINE auto operator()(const Argument&... arguments) const {
    return split(Outputs<Argument...>(arguments...));
  }

 private:
  template <class... Weight>
  KILN_INLINE auto split(const auto& rest, const Weight&... weights) const {
    if constexpr (sizeof...(Weight) == Weights) {
      return unpack(Outputs<Weight...>{weights...}, rest);
    } else {
      return split(rest.tail, weights..., rest.head);
    }
  }

  template <class... T>
  KILN_INLINE auto unpack(const auto& weights, const Outputs<T...>& rest, const auto&... arguments) const {
    if constexpr (sizeof...(T) > 0) {
      return unpack(weights, rest.tail, arguments..., rest.head);
    } else {
      const auto column = [&](int c) { return weighted(weights, function(seeded<First>(arguments, c)...)); };
      Vec<decltype(column(0)), Columns> sums;
      repeat<Columns, false>([&](int c) { sums[c] = column(c); });
      return Outputs{gathered<First>(arguments, sums)...};
    }
  }

  template <int Start>
  KILN_INLINE static auto seeded(const auto& argument, int column) {
    if constexpr (Start == plain_argument) {
      return argument;
    } else {
      auto duals = map_numbers(argument, [](Real number) { return Dual<Real>(number); });
      int own = Start;
      if constexpr (Start >= 0) visit_numbers([&](Dual<Real>& dual) { dual.slope = own++ == column ? 1 : 0; }, duals);
      return duals;
    }
  }

  template <class... T>
  KILN_INLINE static auto weighted(const Outputs<T...>& weights, const auto& results) {
    if constexpr (Weights == 0) {
      const Vec<Dual<Real>, 2> sample = results.head;
      return sample[0].slope * sample[1].value;
    } else if constexpr (sizeof...(T) == 0) {
      return Real(0);
    } else if constexpr (is_same<decltype(weights.head), Zero> || !has_slope<decltype(results.head)>) {
      return weighted(weights.tail, results.tail);
    } else {
      return inner(weights.head, slope_of(results.head)) + weighted(weights.tail, results.tail);
    }
  }

  template <int Start, class Sum>
  KILN_INLINE static auto gathered(const auto& argument, const Vec<Sum, Columns>& sums) {
    if constexpr (Start < 0) {
      return Zero{};
    } else {
      auto result = map_numbers(argument, [](Real) { return Sum(); });
      int next = Start;
      visit_numbers([&](Sum& number) { number = sums[next++]; }, result);
      return result;
    }
  }
};

template <class Function, int Weights, int Columns, int... First>
inline constexpr bool has_named_fields<Pullback<Function, Weights, Columns, First...>> = has_named_fields<Function>;

}  // namespace kiln::kernel
