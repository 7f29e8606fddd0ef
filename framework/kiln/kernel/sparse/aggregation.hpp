// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996), with aggregates from a distance-2 independent set (Bell,
// Dalton and Olson, 2012).
#pragma once

#include "kiln/kernel/sparse/rows.hpp"

namespace kiln::kernel::sparse {

/// How strongly each block ties its two nodes together: by the couplings of like components, at a unit diagonal. Along
/// a thin element's length those are positive, and so count for nothing.
struct BlockStrengths {
  Rows a;
  const double* scales;
  int components;
  float* strengths;

  void operator()(long node) const {
    const double* mine = scales + node * a.height;
    for (long k = a.starts[node]; k < a.starts[node + 1]; ++k) {
      const double* theirs = scales + long{a.columns[k]} * a.height;
      double sum = 0;
      for (int c = 0; c < components; ++c) sum -= mine[c] * a.line(k, c)[c] * theirs[c];
      strengths[k] = a.columns[k] == node ? 0 : static_cast<float>(sum);
    }
  }
};

/// A rule for the ties of each node that are nearly as strong as its strongest.
struct StrongTies {
  Rows a;
  const float* strengths;
  float threshold;

  void operator()(long node, RowWriter& writer) const {
    float most = 0;
    for (long k = a.starts[node]; k < a.starts[node + 1]; ++k) most = strengths[k] > most ? strengths[k] : most;
    for (long k = a.starts[node]; k < a.starts[node + 1]; ++k) {
      if (strengths[k] > threshold * most) writer.add(a.columns[k], strengths[k]);
    }
  }
};

/// A node's rank is one of these once it is decided.
constexpr long not_a_root = 0, root = 1L << 62;

struct RankNodes {
  Rows ties;
  Ids ids;
  long* ranks;

  void operator()(long node) const {
    const bool is_alone = ties.starts[node] == ties.starts[node + 1];
    ranks[node] = is_alone ? not_a_root : 1 + (long{scrambled(ids[node]) >> 2} << 31) + ids[node];
  }
};

inline long highest_near(const Rows& ties, const long* ranks, long node) {
  long highest = ranks[node];
  for (long k = ties.starts[node]; k < ties.starts[node + 1]; ++k) {
    if (ranks[ties.columns[k]] > highest) highest = ranks[ties.columns[k]];
  }
  return highest;
}

struct SpreadRanks {
  Rows ties;
  const long* ranks;
  long* highest;

  void operator()(long node) const { highest[node] = highest_near(ties, ranks, node); }
};

/// The highest in rank within two ties becomes a root, and no other there can.
struct ChooseRoots {
  Rows ties;
  const long* spread;
  long *ranks, *root_marks;
  int* has_undecided;

  void operator()(long node) const {
    if (ranks[node] == not_a_root || ranks[node] == root) return;
    const long highest = highest_near(ties, spread, node);
    if (highest == ranks[node]) {
      ranks[node] = root;
      root_marks[node] = 1;
    } else if (highest == root) {
      ranks[node] = not_a_root;
    } else {
      *has_undecided = 1;
    }
  }
};

/// A node without an aggregate, which is -1, joins that of its most strongly tied neighbour that has one.
struct GrowAggregates {
  Rows ties;
  const int* before;
  int* after;

  void operator()(long node) const {
    int aggregate = before[node];
    double strongest = 0;
    for (long k = ties.starts[node]; before[node] < 0 && k < ties.starts[node + 1]; ++k) {
      if (before[ties.columns[k]] < 0 || ties.values[k] <= strongest) continue;
      strongest = ties.values[k];
      aggregate = before[ties.columns[k]];
    }
    after[node] = aggregate;
  }
};

/// A rule that puts each node's block of the modes into its aggregate's column.
struct ModesByAggregate {
  const int* aggregates;
  const double* modes;
  int size;

  void operator()(long node, RowWriter& writer) const {
    if (aggregates[node] >= 0) writer.add(aggregates[node], modes + node * size, size);
  }
};

/// Gram-Schmidt on each aggregate's modes. The factors are the coarse level's modes. One that those before it span, as
/// a rotation about a line of nodes is, becomes zero. So do the values at unknowns that have no diagonal.
struct Orthonormalize {
  BlockRows<double> modes;  ///< A row for each aggregate, and a line for each mode.
  const double* diagonal;
  double* coarse_modes;  ///< Zero before.

  void operator()(long aggregate) const {
    const int count = modes.height;
    double* factors = coarse_modes + aggregate * count * count;
    for_unknowns(aggregate, [&](long entry, int c) {
      if (diagonal[long{modes.columns[entry]} * modes.width + c] != 0) return;
      for (int m = 0; m < count; ++m) modes.line(entry, m)[c] = 0;
    });
    for (int m = 0; m < count; ++m) {
      const double before = dot(aggregate, m, m);
      for (int earlier = 0; earlier < m; ++earlier) {
        const double share = factors[earlier * count + m] = dot(aggregate, earlier, m);
        for_unknowns(aggregate,
                     [&](long entry, int c) { modes.line(entry, m)[c] -= share * modes.line(entry, earlier)[c]; });
      }
      const double after = dot(aggregate, m, m);
      const double length = factors[m * count + m] = after > 1e-20 * before ? sqrt(after) : 0;
      const double factor = length == 0 ? 0 : 1 / length;
      for_unknowns(aggregate, [&](long entry, int c) { modes.line(entry, m)[c] *= factor; });
    }
  }

  template <class Visit>
  void for_unknowns(long aggregate, const Visit& visit) const {
    for (long entry = modes.starts[aggregate]; entry < modes.starts[aggregate + 1]; ++entry) {
      for (int c = 0; c < modes.width; ++c) visit(entry, c);
    }
  }

  double dot(long aggregate, int first, int second) const {
    double sum = 0;
    for_unknowns(aggregate,
                 [&](long entry, int c) { sum += modes.line(entry, first)[c] * modes.line(entry, second)[c]; });
    return sum;
  }
};

/// Turns A T into T - length D⁻¹ A T: one step of Jacobi's method on each of T's columns.
struct SmoothColumns {
  Rows tentative;
  const double* diagonal;
  double length;
  BlockRows<double> p;

  void operator()(long row) const {
    const long node = row / p.height, own = tentative.starts[node];
    const int r = static_cast<int>(row % p.height);
    const double factor = diagonal[row] == 0 ? 0 : -length / diagonal[row];
    for (long k = p.starts[node]; k < p.starts[node + 1]; ++k) {
      const bool is_own = own < tentative.starts[node + 1] && tentative.columns[own] == p.columns[k];
      double* line = p.line(k, r);
      for (int c = 0; c < p.width; ++c) line[c] = factor * line[c] + (is_own ? tentative.line(own, r)[c] : 0);
    }
  }
};

}  // namespace kiln::kernel::sparse
