// A field on its way between nodes and quadrature points, one direction at a time.
//
//   gather and z:  node lines [j][i]  ->  scratch      (and back: z and scatter)
//   y:             lines [k][i], in place
//   x:             lines [k][j]       ->  registers, where the QFunction runs
//
// Each component has one scratch array for its value, and with a gradient one more for each of its y and z derivatives.
// Lines of all fields lie at the same places, so results may overwrite arguments without waiting.
#pragma once

#include "kiln/kernel/element/contraction.hpp"
#include "kiln/kernel/element/node_line.hpp"

namespace kiln::kernel {

/// The tables of one direction.
template <class ValueTable, class DerivativeTable>
struct Along {
  using Values = ValueTable;
  using Derivatives = DerivativeTable;
  static constexpr int nodes = Values::columns, points = Values::rows;
};

/// Its vector holds numbers of type Stored. With IsCopied, each copy of an item has its own component.
template <int BindingIndex, class Stored, Access How, int Components, bool IsCopied, bool WithGradient, int FirstArray,
          class X, class Y, class Z>
struct NodalField {
  static constexpr int components = Components;

  /// The field along one line of points.
  struct Lines {
    Vec<Line<points_x>, Components> value;
    Mat<Line<points_x>, Components, dimension> gradient;
  };

  KILN_INLINE static void gather_along_z(const auto& team, const ElementArguments& arguments) {
    team.template for_lines<Y::nodes, X::nodes>([&](const Cell& cell, int j, int i) {
      const NodeLine nodes(arguments, arguments.bindings[BindingIndex], cell, j, i);
      for_components([&](int c) {
        const Line<Z::nodes> u = make_vec<Z::nodes>([&](int k) { return nodes.read(c, k); });
        const int place = j * strides.row + i * strides.column;
        write_line<strides.plane>(array(cell, c, 0) + place, contract<typename Z::Values>(u));
        if constexpr (WithGradient && dimension == 3) {
          write_line<strides.plane>(array(cell, c, 2) + place, contract<typename Z::Derivatives>(u));
        }
      });
    });
  }

  /// A CPU cannot foresee a gather. So while it works on a line along x, it fetches that line of the next batch, most
  /// of whose nodes share a cache line with the last.
  KILN_INLINE static void look_ahead([[maybe_unused]] const ElementArguments& arguments, [[maybe_unused]] Cell cell,
                                     [[maybe_unused]] int k, [[maybe_unused]] int j) {
#if !KILN_GPU
    if constexpr (How == Access::indexed && X::nodes > 2 && unrolls_contractions) {
      cell.item += lanes;
      if (k >= Z::nodes || j >= Y::nodes || cell.item >= arguments.first_item + arguments.items) return;
      NodeLine(arguments, arguments.bindings[BindingIndex], cell, j, X::nodes - 1).look_ahead(k);
    }
#endif
  }

  KILN_INLINE static void forward_along_y(const auto& team) {
    for_y_lines(team, [](const auto& at) {
      const auto u = read_line<Y::nodes, strides.row>(at(0));
      if constexpr (!is_collocated_in_y) write_line<strides.row>(at(0), contract<typename Y::Values>(u));
      if constexpr (WithGradient) write_line<strides.row>(at(1), contract<typename Y::Derivatives>(u));
      if constexpr (WithGradient && dimension == 3 && !is_collocated_in_y) {
        write_line<strides.row>(at(2), contract<typename Y::Values>(read_line<Y::nodes, strides.row>(at(2))));
      }
    });
  }

  KILN_INLINE static void to_points(const ElementArguments&, const Cell& cell, int place, Lines& lines) {
    for_components([&](int c) {
      const auto u = read_line<X::nodes, strides.column>(array(cell, c, 0) + place);
      lines.value[c] = contract<typename X::Values>(u);
      if constexpr (WithGradient) {
        lines.gradient[c][0] = contract<typename X::Derivatives>(u);
        repeat<dimension - 1>([&](int d) {
          lines.gradient[c][d + 1] =
              contract<typename X::Values>(read_line<X::nodes, strides.column>(array(cell, c, d + 1) + place));
        });
      }
    });
  }

  // The way back has only the parts that the QFunction returned.

  template <bool HasValue, bool HasGradient>
  KILN_INLINE static void from_points(const ElementArguments&, const Cell& cell, int place, const Lines& lines) {
    using Values = typename X::Values::Transposed;
    using Derivatives = typename X::Derivatives::Transposed;
    for_components([&](int c) {
      Real* to = array(cell, c, 0) + place;
      if constexpr (HasValue && HasGradient) {
        write_line<strides.column>(to, contract<Values, Derivatives>(lines.value[c], lines.gradient[c][0]));
      } else if constexpr (HasGradient) {
        write_line<strides.column>(to, contract<Derivatives>(lines.gradient[c][0]));
      } else {
        write_line<strides.column>(to, contract<Values>(lines.value[c]));
      }
      repeat<(HasGradient ? dimension - 1 : 0)>([&](int d) {
        write_line<strides.column>(array(cell, c, d + 1) + place, contract<Values>(lines.gradient[c][d + 1]));
      });
    });
  }

  template <bool HasGradient>
  KILN_INLINE static void backward_along_y(const auto& team) {
    for_y_lines(team, [](const auto& at) {
      const auto line = [&](int part) { return read_line<Y::points, strides.row>(at(part)); };
      if constexpr (HasGradient || !is_collocated_in_y) {
        write_line<strides.row>(at(0), to_nodes<Y, HasGradient ? 1 : 0>(line, 0));
      }
      if constexpr (HasGradient && dimension == 3 && !is_collocated_in_y) {
        write_line<strides.row>(at(2), to_nodes<Y, 0>(line, 2));
      }
    });
  }

  template <bool HasGradient>
  KILN_INLINE static void scatter_along_z(const auto& team, const ElementArguments& arguments) {
    team.template for_lines<Y::nodes, X::nodes>([&](const Cell& cell, int j, int i) {
      const NodeLine nodes(arguments, arguments.bindings[BindingIndex], cell, j, i);
      for_components([&](int c) {
        const int place = j * strides.row + i * strides.column;
        constexpr bool has_z = HasGradient && dimension == 3;
        const auto line = [&](int part) {
          return team.joins.template line_at<Z::points>(array(cell, c, part) + place, i);
        };
        nodes.write(c, to_nodes<Z, has_z ? 2 : 0>(line, 0), team.joins.handing_on(i));
      });
    });
  }

 private:
  using NodeLine = kernel::NodeLine<Stored, How, Components, IsCopied, X::nodes, Y::nodes, Z::nodes>;
  static constexpr bool is_collocated_in_y = Y::Values::symmetry == Symmetry::identity;

  KILN_INLINE static int start_of(int component, int part) {
    return (FirstArray + component * (WithGradient ? dimension : 1) + part) * strides.array;
  }
  KILN_INLINE static Real* array(const Cell& cell, int component, int part) {
    return cell.scratch + start_of(component, part);
  }

  KILN_INLINE static void for_components(const auto& body) { repeat<Components, unrolls_components>(body); }

  /// Calls body(at) for each line and component, where at(part) is the start of the line in that array.
  KILN_INLINE static void for_y_lines(const auto& team, const auto& body) {
    if constexpr (dimension > 1) {
      team.template for_y_lines<X::nodes>([&](Real* line) {
        for_components([&](int c) { body([&](int part) { return line + start_of(c, part); }); });
      });
    }
  }

  /// From line(part), and unless Derivative is 0 from the line of that part too.
  template <class Direction, int Derivative>
  KILN_INLINE static auto to_nodes(const auto& line, int part) {
    using Values = typename Direction::Values::Transposed;
    if constexpr (Derivative > 0) {
      return contract<Values, typename Direction::Derivatives::Transposed>(line(part), line(Derivative));
    } else {
      return contract<Values>(line(part));
    }
  }
};

}  // namespace kiln::kernel
