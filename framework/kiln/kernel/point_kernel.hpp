// A function of `at`, at points that are given one by one.
#pragma once

#include "kiln/kernel/at.hpp"
#include "kiln/kernel/attached.hpp"
#include "kiln/kernel/entry.hpp"
#include "kiln/kernel/point_arguments.hpp"
#include "kiln/kernel/shapes.hpp"

namespace kiln::kernel {

/// A result that is one number serves all Results. With Slopes, point i gives the derivative by its number i after x.
template <class Function, int Dimension, int Components, int KnownComponents, int Results, bool Slopes>
KILN_KERNEL void point_kernel(const PointArguments arguments) {
  using Real = Pack<double, 1>;
  PointContext<Real> context{arguments.context};
  const Function function(context.address());
  for (const long i : points(arguments.count)) {
    for (int k = 0; k < input_count; ++k) context.inputs[k] = arguments.inputs[k * arguments.count + i];
    long next = 0;
    const auto plain = [&](int) { return Real(arguments.in[next++ * arguments.count + i]); };
    const auto number = [&](int) {
      if constexpr (Slopes) {
        const Real slope = next - Dimension == i ? 1 : 0;
        return Dual<Real>(plain(0), slope);
      } else {
        return plain(0);
      }
    };
    const auto vec = [&](int) { return make_vec<Dimension>(number); };
    const auto part = [&]<int Count>(const auto& component) {
      if constexpr (Count == 0) {
        return Zero{};
      } else {
        return by_component<Count>(component);
      }
    };
    const auto x = make_vec<Dimension>(plain);
    const auto u = part.template operator()<Components>(number);
    const auto grad_u = part.template operator()<Components>(vec);
    const auto known = part.template operator()<KnownComponents>(number);
    const auto grad_known = part.template operator()<KnownComponents>(vec);
    const auto rate = map_numbers(u, [](const auto&) { return Real(0); });
    auto result = function(make_at(x, Real(arguments.time), Vec<Real, Dimension>{}, Real(arguments.element_volume), u,
                                   grad_u, rate, known, grad_known));

    constexpr int count = numbers_in<decltype(result)>;
    static_assert(count == 1 || count == Results, "The function must return a number, or a Vec of all the components");
    Real values[count];
    int c = 0;
    visit_numbers([&](Dual<Real> value) { values[c++] = Slopes ? value.slope : value.value; }, result);
    double* out = arguments.out + (arguments.places == nullptr ? i : arguments.places[i]);
    for (c = 0; c < Results; ++c) out[c * arguments.out_stride] = values[c % count].native;
  }
}

}  // namespace kiln::kernel
