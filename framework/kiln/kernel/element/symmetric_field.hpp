// A field on a tetrahedron that uses its symmetry, as a line's even and odd halves do.
//
// Half turns about the three lines that join opposite edges take each node, and each point, to three others: an orbit.
// The four values of an orbit split into parts that each half turn keeps or negates, and the table couples only like
// parts. That leaves a quarter of the products. A thread does a whole cell, with its own code for each point.
#pragma once

#include "kiln/kernel/element/dense_field.hpp"

namespace kiln::kernel {

/// A list that the compiler can read once loops are unrolled.
template <int... Entries>
struct Listed {
  static constexpr int size = sizeof...(Entries);
  KILN_INLINE static constexpr int at(int i) {
    constexpr int entries[] = {Entries...};
    return entries[i];
  }
};

/// Members is [orbit][half turn], with no turn first, and repeats a node that lies on a turn's axis. Places has for
/// each point 4 orbit + half turn, and ascends. The entries start at Start: [point orbit][part][symmetry][node orbit],
/// where the derivatives are along those axes.
template <int Nodes, int Parts, int Start, class Members, class Places>
struct SymmetricTable;

template <int BindingIndex, class Stored, Access How, int Components, bool IsCopied, int First, int Nodes, int Parts,
          int Start, class Members, class Places>
struct DenseField<BindingIndex, Stored, How, Components, IsCopied, First,
                  SymmetricTable<Nodes, Parts, Start, Members, Places>> {
  static constexpr int components = Components;

  struct Lines {
    Vec<Line<1>, Components> value;
    Mat<Line<1>, Components, dimension> gradient;
  };

  KILN_INLINE static void gather(const auto& team, const ElementArguments& arguments) {
    const Restriction from(arguments, arguments.bindings[BindingIndex], team.cell, 0, 0);
    repeat<Components>([&](int c) {
      repeat<orbits>([&](int orbit) {
        Real* four = of_nodes(team.cell, c, orbit);
        repeat<4>([&](int turn) { four[turn] = from.read(c, Members::at(4 * orbit + turn)); });
        split(four);
      });
    });
  }

  /// An orbit's first point does the work for all of them.
  KILN_INLINE static void to_points(const ElementArguments&, const Cell& cell, int point, Lines& lines) {
    const int turn = Places::at(point) % 4;
    if (turn == 0) {
      repeat<Parts>([&](int part) {
        repeat<Components>([&](int c) { repeat<4>([&](int k) { of_points(cell, c, part)[k] = 0; }); });
        for_entries<false>(point, part, [&](int k, int orbit, Scalar entry) {
          repeat<Components>(
              [&](int c) { of_points(cell, c, part)[k] += entry * of_nodes(cell, c, orbit)[like(k, part)]; });
        });
        repeat<Components>([&](int c) { split(of_points(cell, c, part)); });
      });
    }
    repeat<Components>([&](int c) {
      const auto at = [&](int part) { return of_points(cell, c, part)[turn]; };
      lines.value[c][0] = at(0);
      repeat<Parts - 1>([&](int d) { lines.gradient[c][d][0] = across(d, at); });
    });
  }

  KILN_INLINE static void clear_sums(const auto& team) {
    repeat<Components>([&](int c) {
      repeat<orbits>([&](int orbit) { repeat<4>([&](int k) { of_nodes(team.cell, c, orbit)[k] = 0; }); });
    });
  }

  /// Results wait for the last point of their orbit.
  template <bool HasValue, bool HasGradient>
  KILN_INLINE static void from_points(const ElementArguments&, const Cell& cell, int point, const Lines& lines) {
    const int turn = Places::at(point) % 4;
    const bool is_last = Places::at((point + 1) % Places::size) % 4 == 0;
    for_parts<HasValue, HasGradient>([&](int part) {
      repeat<Components>([&](int c) {
        Real* four = of_points(cell, c, part);
        if (turn == 0) repeat<4>([&](int k) { four[k] = 0; });
        const auto at = [&](int of) { return lines.gradient[c][of - 1][0]; };
        four[turn] = part == 0 ? lines.value[c][0] : across(part - 1, at);
        if (is_last) split(four);
      });
      if (!is_last) return;
      for_entries<true>(point, part, [&](int k, int orbit, Scalar entry) {
        repeat<Components>(
            [&](int c) { of_nodes(cell, c, orbit)[like(k, part)] += entry * of_points(cell, c, part)[k]; });
      });
    });
  }

  template <bool HasValue, bool HasGradient>
  KILN_INLINE static void scatter(const auto& team, const ElementArguments& arguments) {
    const Restriction to(arguments, arguments.bindings[BindingIndex], team.cell, 0, 0);
    repeat<Components>([&](int c) {
      Vec<Real, Nodes> sums;
      repeat<orbits>([&](int orbit) {
        Real* four = of_nodes(team.cell, c, orbit);
        split(four);
        Scalar repeats = 0;
        repeat<4>([&](int turn) { repeats += Members::at(4 * orbit + turn) == Members::at(4 * orbit) ? 1 : 0; });
        repeat<4>([&](int turn) { sums[Members::at(4 * orbit + turn)] = repeats * four[turn]; });
      });
      to.write(c, sums);
    });
  }

 private:
  using Restriction = NodeLine<Stored, How, Components, IsCopied, 1, 1, Nodes>;
  static constexpr int orbits = Members::size / 4;

  /// The scratch is [component][node orbit, and then part of the present point orbit][4].
  KILN_INLINE static Real* of_nodes(const Cell& cell, int component, int orbit) {
    return &cell.scratch[First + 4 * (component * (orbits + Parts) + orbit)];
  }
  KILN_INLINE static Real* of_points(const Cell& cell, int component, int part) {
    return of_nodes(cell, component, orbits + part);
  }

  /// From an orbit's values to four times its parts, or from its parts to its values: a Hadamard transform.
  KILN_INLINE static void split(Real* four) {
    const Real a = four[0] + four[1], b = four[0] - four[1], c = four[2] + four[3], d = four[2] - four[3];
    four[0] = a + c, four[1] = b + d, four[2] = a - c, four[3] = b - d;
  }

  /// Which symmetry at the nodes gives symmetry k at the points. A derivative changes sign with its axis.
  KILN_INLINE static constexpr int like(int k, int part) { return k ^ (part == 1 ? 2 : part == 2 ? 1 : part); }

  /// Each edge from the first corner is the sum of two axes, and each axis lies in two such edges.
  KILN_INLINE static Real across(int d, const auto& at) { return at(1 + (d + 1) % 3) + at(1 + (d + 2) % 3); }

  /// Calls use(symmetry, node orbit, entry), except for zeros.
  template <bool IsTransposed>
  KILN_INLINE static void for_entries(int point, int part, const auto& use) {
    const int first = Start + (Places::at(point) / 4 * Parts + part) * 4 * orbits;
    repeat<orbits>([&](int orbit) {
      repeat<4>([&](int k) {
        const Scalar entry = coefficients[IsTransposed][first + k * orbits + orbit];
        if (entry != 0) use(k, orbit, entry);
      });
    });
  }
};

}  // namespace kiln::kernel
