// A field on a cell that is no product of lines, such as a tetrahedron. One table takes all nodes to all points, and
// each line of points has a single point.
//
//   Scratch in registers   Each point adds to sums at the nodes.
//   Other scratch          Points leave their results in scratch, and each node then sums them.
//
// If the points are unrolled, the table is compiled in and its zeros cost nothing. Otherwise it is in memory.
#pragma once

#include "kiln/kernel/element/contraction.hpp"
#include "kiln/kernel/element/node_line.hpp"

namespace kiln::kernel {

/// Its parts are the value, and with a gradient the derivative along each direction. With IsCollocated the points are
/// the nodes. It starts at Start as [point][part][node], with an even length for each point. In memory it then stands
/// again: as [node][part][point], or with scratch in registers as a copy for the way back.
template <int Nodes, int Parts, int Start, bool IsCollocated>
struct DenseTable {
  static constexpr int nodes = Nodes, parts = Parts;
  static constexpr bool is_collocated = IsCollocated;

  /// Calls use(entry), unless the compiler knows it to be zero.
  template <bool IsTransposed>
  KILN_INLINE static void with_entry(const ElementArguments& arguments, long point, long part, long node,
                                     const auto& use) {
    constexpr long row = (Parts * Nodes + 1) / 2 * 2, second = row * points_per_item;
    const long in_row = part * Nodes + node;
    const Scalar* table = static_cast<const Scalar*>(arguments.tables) + Start;
    if constexpr (unrolls_points) {
      const Scalar entry = coefficients[IsTransposed][Start + point * row + in_row];
      if (entry != 0) use(entry);
    } else if constexpr (scratch_place == Scratch::local) {
      const Scalar* of_point = table + (IsTransposed ? second : 0) + point * row;
#if KILN_GPU
      use(read_only_of_pair(of_point + in_row / 2 * 2, in_row % 2));
#else
      use(of_point[in_row]);
#endif
    } else if constexpr (IsTransposed == KILN_GPU) {
      // A GPU's threads read side by side, and a CPU reads along its loop.
      use(read_only(table + point * row + in_row));
    } else {
      use(read_only(table + second + (node * Parts + part) * points_per_item + point));
    }
  }
};

template <bool HasValue, bool HasGradient>
KILN_INLINE void for_parts(const auto& body) {
  if constexpr (HasValue) body(0);
  repeat<(HasGradient ? dimension : 0)>([&](int d) { body(1 + d); });
}

/// See NodalField. Its scratch starts at First: [component][node], or for results that wait at the points
/// [component][part][point].
template <int BindingIndex, class Stored, Access How, int Components, bool IsCopied, int First, class Table>
struct DenseField {
  static constexpr int components = Components;

  struct Lines {
    Vec<Line<1>, Components> value;
    Mat<Line<1>, Components, dimension> gradient;
  };

  KILN_INLINE static void gather(const auto& team, const ElementArguments& arguments) {
    team.template for_lines<1, nodes>([&](const Cell& cell, int, int node) {
      const NodeLine<Stored, How, Components, IsCopied, nodes, 1, 1> from(arguments, arguments.bindings[BindingIndex],
                                                                          cell, 0, node);
      repeat<Components>([&](int c) { at_node(cell, c, node) = from.read(c, 0); });
    });
  }

  KILN_INLINE static void to_points(const ElementArguments& arguments, const Cell& cell, int point, Lines& lines) {
    const Sums sums = sum_over<nodes>([&](int node, Sums& to) {
      repeat<parts>([&](int part) {
        if (Table::is_collocated && part == 0) return;
        Table::template with_entry<false>(arguments, point, part, node, [&](Scalar entry) {
          repeat<Components>([&](int c) { to[part][c] += entry * at_node(cell, c, node); });
        });
      });
    });
    repeat<Components>([&](int c) {
      lines.value[c][0] = Table::is_collocated ? at_node(cell, c, point) : sums[0][c];
      repeat<parts - 1>([&](int d) { lines.gradient[c][d][0] = sums[1 + d][c]; });
    });
  }

  // The way back has only the parts that the QFunction returned.

  KILN_INLINE static void clear_sums(const auto& team) {
    if constexpr (in_registers) {
      repeat<nodes>([&](int node) { repeat<Components>([&](int c) { at_node(team.cell, c, node) = 0; }); });
    }
  }

  template <bool HasValue, bool HasGradient>
  KILN_INLINE static void from_points(const ElementArguments& arguments, const Cell& cell, int point,
                                      const Lines& lines) {
    for_parts<HasValue, HasGradient>([&](int part) {
      const auto result = [&](int c) { return part == 0 ? lines.value[c][0] : lines.gradient[c][part - 1][0]; };
      if constexpr (in_registers) {
        repeat<nodes>([&](int node) {
          Table::template with_entry<true>(arguments, point, part, node, [&](Scalar entry) {
            repeat<Components>([&](int c) { at_node(cell, c, node) += entry * result(c); });
          });
        });
      } else {
        repeat<Components>([&](int c) { at_point(cell, c, part, point) = result(c); });
      }
    });
  }

  template <bool HasValue, bool HasGradient>
  KILN_INLINE static void scatter(const auto& team, const ElementArguments& arguments) {
    const Binding& binding = arguments.bindings[BindingIndex];
    if constexpr (in_registers) {
      const NodeLine<Stored, How, Components, IsCopied, 1, 1, nodes> to(arguments, binding, team.cell, 0, 0);
      repeat<Components>(
          [&](int c) { to.write(c, make_vec<nodes>([&](int node) { return at_node(team.cell, c, node); })); });
    } else {
      team.template for_lines<1, nodes>([&](const Cell& cell, int, int node) {
        const NodeLine<Stored, How, Components, IsCopied, nodes, 1, 1> to(arguments, binding, cell, 0, node);
        const auto sums = sums_at<HasValue, HasGradient>(arguments, cell, node);
        repeat<Components>([&](int c) { to.write(c, Line<1>{sums[c]}); });
      });
    }
  }

 private:
  static constexpr int nodes = Table::nodes, parts = Table::parts;
  static constexpr bool in_registers = scratch_place == Scratch::local;

  /// Each part has its own sums on the way back too, so that the additions need not wait for each other.
  using Sums = Mat<Real, parts, Components>;

  KILN_INLINE static Real& at_node(const Cell& cell, int component, int node) {
    return cell.scratch[First + component * nodes + node];
  }
  KILN_INLINE static Real& at_point(const Cell& cell, int component, int part, int point) {
    return cell.scratch[First + (component * parts + part) * points_per_item + point];
  }

  /// Calls add(i, sums) for each i below Count. A loop over memory takes a few steps at a time, which keeps a GPU's
  /// loads under way. On a CPU each step has its own sums, as far as there are registers, to keep its additions under
  /// way.
  template <int Count>
  KILN_INLINE static Sums sum_over(const auto& add) {
    constexpr int chains = Components * (parts > 1 ? dimension : 1);
    constexpr int steps = in_registers ? Count : KILN_GPU ? 4 : chains > 6 ? 1 : chains > 3 ? 2 : 4;
    constexpr int ways = in_registers || KILN_GPU ? 1 : steps;
    Vec<Sums, ways> sums{};
    repeat<Count / steps, in_registers>(
        [&](int round) { repeat<steps>([&](int k) { add(round * steps + k, sums[k % ways]); }); });
    repeat<Count % steps>([&](int k) { add(Count / steps * steps + k, sums[k % ways]); });
    repeat<ways - 1>([&](int way) { sums[0] += sums[1 + way]; });
    return sums[0];
  }

  template <bool HasValue, bool HasGradient>
  KILN_INLINE static Vec<Real, Components> sums_at(const ElementArguments& arguments, const Cell& cell, int node) {
    Sums sums = sum_over<points_per_item>([&](int point, Sums& to) {
      for_parts<HasValue && !Table::is_collocated, HasGradient>([&](int part) {
        Table::template with_entry<true>(arguments, point, part, node, [&](Scalar entry) {
          repeat<Components>([&](int c) { to[part][c] += entry * at_point(cell, c, part, point); });
        });
      });
    });
    if constexpr (Table::is_collocated && HasValue) {
      sums[0] = make_vec<Components>([&](int c) { return at_point(cell, c, 0, node); });
    }
    repeat<(HasGradient ? dimension : 0)>([&](int d) { sums[0] += sums[1 + d]; });
    return sums[0];
  }
};

}  // namespace kiln::kernel
