// The derivative of a general QFunction at a point: a matrix from the numbers of its active arguments (the columns) to
// those of its active results (the rows), in the reference element. Only building it involves the physics.
#pragma once

#include "kiln/kernel/element/contraction.hpp"
#include "kiln/kernel/element/point.hpp"

namespace kiln::kernel {

constexpr PointOrder tangent_order(long count) {
  return !KILN_GPU ? PointOrder::by_point : count % 2 == 0 ? PointOrder::by_pair : PointOrder::by_number;
}

/// The stored tangent at a point. It has Count numbers, or with 0 as many as the arguments' TangentLayout says.
template <int BindingIndex, class Stored, int Count = 0>
struct TangentAt {
  KILN_INLINE static auto get(const auto& point) {
    if constexpr (BindingIndex == staged_binding) {
      const Real* pairs = point.cell.staged + 2 * point.number();
      return make_vec<Count>([&](int n) { return read_staged<2>(pairs + n / 2 * 2 * points_per_item, n % 2); });
    } else {
      const Binding& binding = point.arguments.bindings[BindingIndex];
      const long count = Count > 0 ? Count : point.arguments.tangent.numbers;
      return PointNumbers<Stored>(point, binding.values, count, interleave, tangent_order(count));
    }
  }
};

/// The same for writing, in a layout that is known only at run time, so that one builder serves every use.
template <int BindingIndex>
struct TangentOutputAt {
  struct Output {
    const TangentLayout& layout;
    PointNumbers<float> singles;
    PointNumbers<double> doubles;

    KILN_INLINE void set(int place, Real value) const {
      layout.is_single ? singles.set(place, value) : doubles.set(place, value);
    }
  };

  KILN_INLINE static Output get(const auto& point) {
    const Binding& binding = point.arguments.bindings[BindingIndex];
    const TangentLayout& layout = point.arguments.tangent;
    const PointOrder order = !KILN_GPU && layout.is_by_number ? PointOrder::by_number : tangent_order(layout.numbers);
    return {layout,
            {point, binding.values, layout.numbers, layout.interleave, order},
            {point, binding.values, layout.numbers, layout.interleave, order}};
  }
};

/// An argument whose numbers were kept at the points, from number First on, in place of a tangent.
template <class Kept, int First, class Argument>
struct KeptAt {
  KILN_INLINE static auto get(const auto& point) {
    const auto kept = Kept::get(point);
    typename Argument::Shape value;
    int next = First;
    visit_numbers([&](Real& number) { number = kept[next++]; }, value);
    return value;
  }
};

/// Stores the numbers of its arguments one after another, for KeptAt.
struct Keeper {
  KILN_INLINE explicit Keeper(const void*) {}

  KILN_INLINE Outputs<> operator()(const auto& kept, const auto&... arguments) const {
    int next = 0;
    (visit_numbers([&](Real number) { kept.set(next++, number); }, arguments), ...);
    return {};
  }
};

/// A hash of the tangent at all points, which tells the host whether new inputs have changed it.
template <int BindingIndex>
struct FingerprintAt {
  static constexpr unsigned long golden_ratio = 0x9e3779b97f4a7c15UL;

  struct Part {
    unsigned long* sum;
    unsigned long place;

    template <int Columns, int Rows>
    KILN_INLINE void add(const Mat<Real, Columns, Rows>& columns) const {
      using Bits = typename Native<unsigned long, lanes>::Type;
      Bits hashes{};
      KILN_NO_UNROLL for (int c = 0; c < Columns; ++c) {
        KILN_UNROLL for (int r = 0; r < Rows; ++r) {
          // Adding 0 turns -0 into 0: a source's sign can reach zeros without changing the Jacobian.
          hashes ^= bits_as<Bits>(columns[c][r] + 0);
          // Shifts, since most processors cannot multiply 64-bit lanes side by side.
          hashes += (hashes << 13) + golden_ratio;
          hashes ^= hashes >> 29;
        }
      }
      const auto of_lanes = bits_as<Vec<unsigned long, lanes>>(hashes + 0);
      unsigned long total = 0;
      repeat<lanes>([&](int lane) { total += stirred(of_lanes[lane] + (place * lanes + lane) * golden_ratio); });
      add_shared(sum, total);
    }
  };

  KILN_INLINE static Part get(const auto& point) {
    const unsigned long place = static_cast<unsigned long>(point.cell.item) * points_per_item + point.number();
    return {static_cast<unsigned long*>(point.arguments.bindings[BindingIndex].values) + place % fingerprint_parts,
            place};
  }

 private:
  template <class To>
  KILN_INLINE static To bits_as(const auto& from) {
#ifdef __CUDACC_RTC__
    // NVRTC 12.2 has no bit_cast.
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
#else
    return __builtin_bit_cast(To, from);
#endif
  }

  /// Each bit of the argument reaches every bit of the result.
  KILN_INLINE static unsigned long stirred(unsigned long bits) {
    bits = (bits ^ bits >> 32) * golden_ratio;
    return (bits ^ bits >> 29) * golden_ratio + 1;
  }
};

/// A small array of ints that all points share.
template <int BindingIndex>
struct IntegersAt {
  KILN_INLINE static int* get(const auto& point) {
    return static_cast<int*>(point.arguments.bindings[BindingIndex].values);
  }
};

/// Hands its arguments on, for moving a field from one basis to another.
struct PassOn {
  KILN_INLINE explicit PassOn(const void*) {}
  KILN_INLINE auto operator()(const auto&... arguments) const { return Outputs{arguments...}; }
};

/// Turns the results of a QFunction called on dual numbers into their derivatives.
template <class Function>
struct Slopes {
  Function function;

  KILN_INLINE explicit Slopes(const void* context) : function(context) {}

  KILN_INLINE auto operator()(const auto&... arguments) const { return slopes(function(arguments...)); }

 private:
  template <class... T>
  KILN_INLINE static auto slopes(const Outputs<T...>& results, const auto&... earlier) {
    if constexpr (sizeof...(T) == 0) {
      return Outputs{earlier...};
    } else {
      return slopes(results.tail, earlier..., slope_of(results.head));
    }
  }
};

/// An argument whose numbers are the tangent's columns from First on.
template <class State, int First>
struct ColumnsOf {
  template <class T>
  struct Seed {
    T value;

    KILN_INLINE auto varying(int column) const {
      auto duals = map_numbers(value, [](Real number) { return Dual<Real>(number); });
      int own = First;
      visit_numbers([&](Dual<Real>& dual) { dual.slope = own++ == column ? 1 : 0; }, duals);
      return duals;
    }
  };

  KILN_INLINE static auto get(const auto& point) { return Seed<decltype(State::get(point))>{State::get(point)}; }
};

template <class Function>
inline constexpr bool has_named_fields = false;

/// Stores entry [row][column] at places[row][column] unless that is negative. It also surveys the entries, setting
/// flags[row][column] for any that is not zero and one more flag after these if the matrix is not symmetric.
/// Result n starts at row FirstRows[n], or is passive if that is -1. The fingerprint may be Absent.
template <class Function, int Rows, int Columns, int... FirstRows>
struct TangentBuilder {
  Slopes<Function> function;

  KILN_INLINE explicit TangentBuilder(const void* context) : function(context) {}

  KILN_INLINE Outputs<> operator()(const auto& stored, const int* places, int* flags, const auto& fingerprint,
                                   const auto&... arguments) const {
    Mat<Real, Columns, Rows> columns;
    Real largest = 0;
    repeat<Columns, false>([&](int c) {
      Vec<Real, Rows> column{};
      flatten<FirstRows...>(function(varying(arguments, c)...), column);
      repeat<Rows>([&](int r) { largest = max(largest, abs(column[r])); });
      columns[c] = column;
    });
    Condition has_news{}, is_skew{};
    for_entries([&](int entry, int r, int c) {
      if (places[entry] >= 0) stored.set(places[entry], columns[c][r]);
      if (flags[entry] == 0) has_news = has_news || columns[c][r] != 0;
      if (Rows == Columns && r < c) is_skew = is_skew || abs(columns[c][r] - columns[r][c]) > 1e-13 * largest;
    });
    if constexpr (Rows == Columns && has_named_fields<Function>) is_skew = is_skew || is_skew_in_own_units(columns);
    if (any(has_news)) for_entries([&](int entry, int r, int c) { raise(flags[entry], columns[c][r] != 0); });
    raise(flags[Rows * Columns], is_skew);
    if constexpr (requires { fingerprint.sum; }) fingerprint.add(columns);
    return {};
  }

 private:
  using Condition = Mask<Scalar, lanes>;

  KILN_INLINE static void for_entries(const auto& visit) {
    repeat<Rows, false>([&](int r) { repeat<Columns, false>([&](int c) { visit(r * Columns + c, r, c); }); });
  }

  // The terms of one field may be so large that the couplings of another would pass for their round-off.
  KILN_INLINE static Condition is_skew_in_own_units(const Mat<Real, Columns, Rows>& columns) {
    Vec<Real, Columns> largest{};
    for_entries([&](int, int r, int c) { largest[c] = max(largest[c], abs(columns[c][r])); });
    Condition is_skew{};
    for_entries([&](int, int r, int c) {
      if (r < c) is_skew = is_skew || abs(columns[c][r] - columns[r][c]) > 1e-13 * min(largest[r], largest[c]);
    });
    return is_skew;
  }

  KILN_INLINE static auto varying(const auto& argument, int column) {
    if constexpr (requires { argument.varying(column); }) {
      return argument.varying(column);
    } else {
      return argument;
    }
  }

  template <int First, int... Later>
  KILN_INLINE static void flatten(const auto& results, Vec<Real, Rows>& column) {
    int row = First;
    if constexpr (First >= 0) visit_numbers([&](Real number) { column[row++] = number; }, results.head);
    if constexpr (sizeof...(Later) > 0) flatten<Later...>(results.tail, column);
  }

  KILN_INLINE static bool any(Condition condition) {
    const Real ones = select(condition, 1, 0);
    Scalar count = 0;
    repeat<lanes>([&](int lane) { count += ones.lane(lane); });
    return count > 0;
  }

  KILN_INLINE static void raise(int& flag, Condition condition) {
    if (flag == 0 && any(condition)) flag = 1;
  }
};

/// Multiplies the arguments by the stored tangent. Places are [row][column], and negative for zeros.
template <class Results, int... Places>
struct TangentProduct;

template <class... Result, int... Places>
struct TangentProduct<List<Result...>, Places...> {
  KILN_INLINE explicit TangentProduct(const void*) {}

  template <class... Argument>
  KILN_INLINE auto operator()(const auto& stored, const Argument&... arguments) const {
    constexpr int columns = (numbers_in<Argument> + ...), rows = sizeof...(Places) / columns;
    Vec<Real, columns> in;
    int next = 0;
    (visit_numbers([&](Real number) { in[next++] = number; }, arguments), ...);

    Sum sums[rows];
    int entry = 0;
    const auto add = [&](int place) {
      if (place >= 0) sums[entry / columns].add(stored[place], in[entry % columns]);
      ++entry;
    };
    [[maybe_unused]] const bool in_order[] = {(add(Places), true)...};

    Outputs<typename Result::Shape...> results;
    next = 0;
    visit_numbers([&](Real& number) { number = sums[next++].value; }, results);
    return results;
  }
};

/// The diagonal is a sum of the tangent's entries times products of two basis functions or their derivatives. Those are
/// again products of 1D tables, and so the transposed basis of three fields gives them all, where B and D are the
/// tables of values and derivatives:
///
///   field    value table   derivative table   carries
///   first    B B           D D                the tangent's own diagonal
///   second   B B           B D                value against derivative
///   third    B D           B B                derivative against another derivative
///
/// `places` is [1 + dimension][1 + dimension], the value first, for one pair of components.
struct DiagonalTerms {
  KILN_INLINE explicit DiagonalTerms(const void*) {}

  KILN_INLINE auto operator()(const auto& stored, const int* places) const {
    const auto entry = [&](int row, int column) {
      const int place = places[row * (1 + dimension) + column];
      return place < 0 ? Real(0) : stored[place];
    };
    const auto pair = [&](int a, int b) { return entry(a, b) + entry(b, a); };
    const auto own = make_vec<dimension>([&](int d) { return entry(1 + d, 1 + d); });
    const auto with_value = make_vec<dimension>([&](int d) { return pair(0, 1 + d); });
    if constexpr (dimension == 3) {
      return Outputs{entry(0, 0), own, with_value, Zero{}, Vec{pair(2, 3), pair(1, 3), pair(1, 2)}};
    } else if constexpr (dimension == 2) {
      return Outputs{entry(0, 0), own, with_value, pair(1, 2), Zero{}};
    } else {
      return Outputs{entry(0, 0), own, with_value, Zero{}, Zero{}};
    }
  }
};

}  // namespace kiln::kernel
