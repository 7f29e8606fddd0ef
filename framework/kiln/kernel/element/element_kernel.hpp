// The fused kernel: gather, basis, QFunction, transposed basis, scatter.
//
// The host writes the defines of sizes.hpp and a Plan with these types:
//   Sources, Targets   Lists of NodalField, or on a cell that is no product of DenseField
//   Inputs, Results    Lists of the kinds in point.hpp, one for each argument and result of the QFunction
//   Geometry           a class of geometry.hpp
//   Function           the QFunction, made from the context's memory, which returns Outputs
#pragma once

#include "kiln/kernel/attached.hpp"
#include "kiln/kernel/element/nodal_field.hpp"
#include "kiln/kernel/element/point.hpp"
#include "kiln/kernel/element/symmetric_field.hpp"

namespace kiln::kernel {

template <class... Fields>
struct LinesOf : Fields::Lines... {};

template <class Plan, class = typename Plan::Sources, class = typename Plan::Targets, class = typename Plan::Inputs,
          class = typename Plan::Results>
class ElementKernel;

template <class Plan, class... Source, class... Target, class... Input, class... Result>
class ElementKernel<Plan, List<Source...>, List<Target...>, List<Input...>, List<Result...>> {
 public:
  KILN_INLINE static void run(const auto& team, const ElementArguments& arguments) {
    Geometry::prefetch(team, arguments);
    if constexpr (is_product) {
      run_by_lines(team, arguments);
    } else {
      run_dense(team, arguments);
    }
  }

 private:
  using Geometry = typename Plan::Geometry;
  using Function = typename Plan::Function;
  using At = Point<LinesOf<Source...>, LinesOf<Target...>>;
  using Returned = decltype(sample<const Function&>()(Input::get(sample<const At&>())...));
  static_assert(outputs_in<Returned> == sizeof...(Result),
                "The QFunction must return one result for each output of its operator");

  template <class Kind, class... T>
  static constexpr bool is_given(List<Outputs<T...>>) {
    return ((is_same<Kind, Result> && !is_same<T, Zero>) || ...);
  }
  /// Whether the QFunction returns anything but Zero for this kind of result.
  template <class Kind>
  static constexpr bool gives = is_given<Kind>(List<Returned>{});

  template <class Body>
  KILN_INLINE static void for_targets(const Body& body) {
    [[maybe_unused]] const auto if_given = [&]<class F>() {
      if constexpr (gives<ValueOf<F>> || gives<GradientOf<F>>) body.template operator()<F>();
    };
    (if_given.template operator()<Target>(), ...);
  }

  template <class Kind, class... Later, class Head, class... Tail>
  KILN_INLINE static void put(const At& point, const Outputs<Head, Tail...>& results) {
    if constexpr (!is_same<Head, Zero> || !requires { typename Kind::Shape; }) Kind::put(point, results.head);
    if constexpr (sizeof...(Later) > 0) put<Later...>(point, results.tail);
  }

  /// The inputs that are attached to the QFunction are the first sources.
  template <int Number, class Field, class... Later>
  KILN_INLINE static void take_inputs(const At& point, PointContext<Real>& context) {
    context.inputs[Number] = ValueOf<Field>::get(point);
    if constexpr (Number + 1 < input_count) take_inputs<Number + 1, Later...>(point, context);
  }

  KILN_INLINE static void run_by_lines(const auto& team, const ElementArguments& arguments) {
    team.start_staging();
    (Source::gather_along_z(team, arguments), ...);
    team.wait_for_zeros();
    team.wait();
    (Source::forward_along_y(team), ...);
    team.finish_staging();
    team.wait();
    team.template for_lines<points_z, points_y, swaps_x_lines>([&](const Cell& cell, int k, int j) {
      (Source::look_ahead(arguments, cell, k, j), ...);
      (Target::look_ahead(arguments, cell, k, j), ...);
      along_x(arguments, cell, Geometry(arguments, cell, k, j), k, j);
    });
    team.wait();
    for_targets([&]<class F>() { F::template backward_along_y<gives<GradientOf<F>>>(team); });
    team.wait();
    for_targets([&]<class F>() { F::template scatter_along_z<gives<GradientOf<F>>>(team, arguments); });
  }

  KILN_INLINE static void run_dense(const auto& team, const ElementArguments& arguments) {
    (Source::gather(team, arguments), ...);
    for_targets([&]<class F>() { F::clear_sums(team); });
    team.wait();
    team.template for_points<Geometry>(
        arguments, [&](const Cell& cell, const Geometry& map, int j) { along_x(arguments, cell, map, 0, j); });
    team.wait();
    for_targets([&]<class F>() { F::template scatter<gives<ValueOf<F>>, gives<GradientOf<F>>>(team, arguments); });
  }

  KILN_INLINE static void along_x(const ElementArguments& arguments, const Cell& cell, const Geometry& geometry, int k,
                                  int j) {
    [[maybe_unused]] const int place = k * strides.plane + j * strides.row;
    PointContext<Real> context{arguments.context};
    const Function function(context.address());
    const Scalar line_weight = line_weights[points_x + j] * line_weights[points_x + points_y + k];
    LinesOf<Source...> sources;
    LinesOf<Target...> targets;

    (Source::to_points(arguments, cell, place, sources), ...);
    repeat<points_x, unrolls_points || !is_product>([&](int i) {
      const Scalar weight = has_weights_in_tables ? 1 : line_weight * rule_weights[i];
      const At point{arguments, cell, sources, targets, geometry.at(sources, i, j, weight), i, k * points_y + j};
      if constexpr (input_count > 0) take_inputs<0, Source...>(point, context);
      if constexpr (sizeof...(Result) > 0) {
        put<Result...>(point, function(Input::get(point)...));
      } else {
        function(Input::get(point)...);
      }
    });
    for_targets([&]<class F>() {
      F::template from_points<gives<ValueOf<F>>, gives<GradientOf<F>>>(arguments, cell, place, targets);
    });
  }
};

template <class Plan>
KILN_BOUNDED_KERNEL(KILN_MAX_THREADS, KILN_MIN_BLOCKS)
void element_kernel(const ElementArguments arguments) {
  for_teams(arguments, [&](const auto& team) { ElementKernel<Plan>::run(team, arguments); });
}

}  // namespace kiln::kernel
