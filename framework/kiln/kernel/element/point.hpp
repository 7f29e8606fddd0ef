// The kinds of argument that a QFunction takes at a quadrature point (`get`), and of result that it gives (`put`).
#pragma once

#include "kiln/kernel/element/geometry.hpp"
#include "kiln/kernel/shapes.hpp"

namespace kiln::kernel {

/// Where the kernel stands. Sources and Targets hold the Lines of each field as a base.
template <class Sources, class Targets>
struct Point {
  const ElementArguments& arguments;
  const Cell& cell;
  const Sources& sources;
  Targets& targets;
  Placement placement;
  int i, line;

  KILN_INLINE int number() const { return i * points_y * points_z + line; }
};

template <class F>
struct ValueOf {
  using Shape = decltype(by_component<F::components>(sample<Real (*)(int)>()));

  KILN_INLINE static Shape get(const auto& point) {
    const typename F::Lines& lines = point.sources;
    return by_component<F::components>([&](int c) { return lines.value[c][point.i]; });
  }

  template <class T>
  KILN_INLINE static void put(const auto& point, const T& value) {
    static_assert(same_shape<T, Shape>, "A value result must be a number for one component, else a Vec of them all");
    typename F::Lines& lines = point.targets;
    repeat<F::components>([&](int c) { lines.value[c][point.i] = component_of<F::components>(value, c); });
  }
};

template <class F>
struct GradientOf {
  using Shape = decltype(by_component<F::components>(sample<Position (*)(int)>()));

  KILN_INLINE static Shape get(const auto& point) {
    const typename F::Lines& lines = point.sources;
    return by_component<F::components>(
        [&](int c) { return make_vec<dimension>([&](int d) { return lines.gradient[c][d][point.i]; }); });
  }

  template <class T>
  KILN_INLINE static void put(const auto& point, const T& value) {
    static_assert(same_shape<T, Shape>,
                  "A gradient result must be a Vec [direction] for one component, else a Mat [component][direction]");
    typename F::Lines& lines = point.targets;
    repeat<F::components>([&](int c) {
      repeat<dimension>([&](int d) { lines.gradient[c][d][point.i] = component_of<F::components>(value, c)[d]; });
    });
  }
};

/// How the numbers at an item's points lie in memory.
enum class PointOrder {
  by_number,  ///< [number][x][z][y], so that the threads of its lines read side by side.
  by_pair,    ///< [pair][x][z][y][2], which doubles the bytes that a GPU's thread has under way.
  by_point,   ///< [z][y][x][number], as a CPU reads them.
};

/// The numbers kept at one point.
template <class Stored>
class PointNumbers {
 public:
  KILN_INLINE PointNumbers(const auto& point, void* array, long count, int interleaved,
                           PointOrder order = PointOrder::by_number)
      : width_(order == PointOrder::by_pair ? 2 : 1) {
    const bool is_by_point = order == PointOrder::by_point;
    const long place = is_by_point ? (point.line * points_x + point.i) * count : point.number();
    start_ = static_cast<Stored*>(array) +
             width_ * (point.cell.start(count / width_ * points_per_item, interleaved) + place * interleaved);
    step_ = (is_by_point ? 1 : points_per_item) * interleaved;
    ahead_ = (is_by_point ? numbers_ahead : count) * step_;
  }

  KILN_INLINE Real operator[](int number) const {
#if KILN_GPU
    constexpr bool is_once = copies == 1;  // Each copy of an item reads its numbers again.
    if (width_ == 2) return read_only_of_pair<is_once>(start_ + number / 2 * 2 * step_, number % 2);
    return read_only<is_once>(start_ + number * step_);
#else
    prefetch(start_ + number * step_ + ahead_);
    return load(start_ + number * step_);
#endif
  }
  KILN_INLINE void set(int number, Real value) const {
    const int in_pair = number & (width_ - 1);
    store(start_ + (number - in_pair) * step_ + in_pair, value);
  }

 private:
  static constexpr int numbers_ahead = 64;

  Stored* start_;
  long step_;
  long ahead_;  ///< How far a CPU prefetches: in its own order by `numbers_ahead`, and otherwise by a batch.
  int width_;
};

/// A PointData, whose layout does not depend on the kernel.
template <int BindingIndex, int Components>
struct DataAt {
  KILN_INLINE static auto get(const auto& point) {
    const PointNumbers<double> numbers(point, point.arguments.bindings[BindingIndex].values, Components, lanes);
    return by_component<Components>([&](int c) { return numbers[c]; });
  }

  template <class T>
  KILN_INLINE static void put(const auto& point, const T& value) {
    static_assert(numbers_in<T> == Components || is_same<T, Zero>,
                  "A result must have as many numbers as its PointData has components");
    const PointNumbers<double> numbers(point, point.arguments.bindings[BindingIndex].values, Components, lanes);
    if constexpr (is_same<T, Zero>) repeat<Components>([&](int c) { numbers.set(c, 0); });
    int c = 0;
    visit_numbers([&](const auto& number) { numbers.set(c++, number); }, value);
  }
};

struct Clock {
  Real time, shift, step;
};

// clang-format off
struct CoordinatesAt { KILN_INLINE static auto get(const auto& point) { return point.placement.x; } };
struct JacobianAt { KILN_INLINE static auto get(const auto& point) { return point.placement.jacobian; } };
struct WeightAt { KILN_INLINE static auto get(const auto& point) { return point.placement.weight; } };
struct MeasureAt { KILN_INLINE static auto get(const auto& point) { return point.placement.measure(); } };
struct NormalAt { KILN_INLINE static auto get(const auto& point) { return point.placement.normal(); } };
struct PlacementAt { KILN_INLINE static auto get(const auto& point) { return point.placement; } };
struct TimeAt { KILN_INLINE static Real get(const auto& point) { return point.arguments.time; } };
struct ClockAt { KILN_INLINE static Clock get(const auto& point) { return {point.arguments.time, point.arguments.shift, point.arguments.step}; } };
// clang-format on

/// No argument, or a result that nobody wants.
struct Absent {
  KILN_INLINE static Zero get(const auto&) { return {}; }
  KILN_INLINE static void put(const auto&, const auto&) {}
};

template <int Components>
struct Blank {
  static constexpr int components = Components;
};

/// Zeros in the shape of an argument, for the state of a linear QFunction.
template <class Argument>
struct ZerosLike {
  KILN_INLINE static typename Argument::Shape get(const auto&) { return {}; }
};

/// An argument with the direction in which it varies. The QFunction then gives the Jacobian's action.
template <class State, class Direction>
struct Varied {
  KILN_INLINE static auto get(const auto& point) {
    auto duals = map_numbers(State::get(point), [](Real value) { return Dual<Real>(value); });
    const auto direction = Direction::get(point);
    visit_numbers([](Dual<Real>& dual, Real slope) { dual.slope = slope; }, duals, direction);
    return duals;
  }
};

}  // namespace kiln::kernel
