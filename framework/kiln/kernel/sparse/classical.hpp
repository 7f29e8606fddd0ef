// Classical coarsening by PMIS (De Sterck, Yang and Heys, 2006), and extended+i interpolation as a product of matrices
// (Li, Sjögreen and Yang, 2021).
#pragma once

#include "kiln/kernel/sparse/rows.hpp"

namespace kiln::kernel::sparse {

enum class Point : int { undecided, coarse, fine };

/// Which couplings of a matrix of numbers count. Only unknowns of one component are interpolated from each other.
struct Couplings {
  Rows a;
  const double* diagonal;
  const int* components;  ///< Null if there is one.

  bool counts(long row, long column) const {
    return column != row && (components == nullptr || components[row] == components[column]);
  }
};

/// A rule for the couplings on which each unknown depends strongly: those nearly as negative as its most negative.
struct StrongCouplings {
  Couplings of;
  double threshold;

  void operator()(long row, RowWriter& writer) const {
    const Rows& a = of.a;
    const double diagonal = of.diagonal[row], sign = diagonal < 0 ? 1 : -1;
    double most = 0, sum = diagonal;
    for (long k = a.starts[row]; k < a.starts[row + 1]; ++k) {
      if (!of.counts(row, a.columns[k])) continue;
      sum += a.values[k];
      if (sign * a.values[k] > most) most = sign * a.values[k];
    }
    // Smoothing alone solves a row that its diagonal dominates.
    if (most == 0 || fabs(sum) > 0.9 * fabs(diagonal)) return;
    for (long k = a.starts[row]; k < a.starts[row + 1]; ++k) {
      if (sign * a.values[k] > threshold * most && of.counts(row, a.columns[k])) writer.add(a.columns[k], a.values[k]);
    }
  }
};

/// Ranks the unknowns by how many depend on them. One that none depends on, or that depends on none, is fine.
struct RankPoints {
  Rows strong;
  Ids ids;
  const int* dependants;
  long* ranks;
  Point* points;

  void operator()(long row) const {
    ranks[row] = long{dependants[row]} << 32 | scrambled(ids[row]);
    points[row] = dependants[row] == 0 || strong.starts[row] == strong.starts[row + 1] ? Point::fine : Point::undecided;
  }
};

/// Of two undecided neighbours, the lower in rank loses this round. Iterations that mark one loser write the same.
struct ComparePoints {
  Rows strong;
  Ids ids;
  const long* ranks;
  const Point* points;
  int round;
  int* lost_in;

  void operator()(long row) const {
    if (points[row] != Point::undecided) return;
    for (long k = strong.starts[row]; k < strong.starts[row + 1]; ++k) {
      const long other = strong.columns[k];
      if (points[other] != Point::undecided) continue;
      const bool wins = ranks[row] != ranks[other] ? ranks[row] > ranks[other] : ids[row] > ids[other];
      lost_in[wins ? other : row] = round;
    }
  }
};

/// Those that did not lose become coarse, and those that depend on them fine. `is_coarse` gives the same answer before
/// and after a neighbour's iteration.
struct DecidePoints {
  Rows strong;
  const int* lost_in;
  int round;
  Point* points;
  long* coarse_marks;
  int* has_undecided;

  bool is_coarse(long row) const {
    const Point point = points[row];
    return point == Point::coarse || (point == Point::undecided && lost_in[row] != round);
  }

  void operator()(long row) const {
    if (points[row] != Point::undecided) return;
    if (is_coarse(row)) {
      points[row] = Point::coarse;
      coarse_marks[row] = 1;
      return;
    }
    for (long k = strong.starts[row]; k < strong.starts[row + 1]; ++k) {
      if (!is_coarse(strong.columns[k])) continue;
      points[row] = Point::fine;
      return;
    }
    *has_undecided = 1;
  }
};

/// The coarse points, numbered.
struct Splitting {
  const int* numbers;  ///< -1 for a fine point.

  bool is_coarse(long row) const { return numbers[row] >= 0; }
};

/// A rule for each fine point's strong couplings to coarse points. A coarse point has itself.
struct DirectWeights {
  Rows strong;
  Splitting splitting;

  void operator()(long row, RowWriter& writer) const {
    if (splitting.is_coarse(row)) return writer.add(splitting.numbers[row], 1);
    for (long k = strong.starts[row]; k < strong.starts[row + 1]; ++k) {
      if (splitting.is_coarse(strong.columns[k])) writer.add(splitting.numbers[strong.columns[k]], strong.values[k]);
    }
  }
};

/// A rule for the factor that turns direct weights into an interpolation. A strong coupling to a fine point is shared
/// among that point's coarse neighbours and the row's own point. Weak ones go to the diagonal.
struct ExtendedWeights {
  Couplings of;
  Rows strong, direct;
  Splitting splitting;

  void operator()(long row, RowWriter& writer) const {
    const long first = writer.next;
    writer.add(row, 1);
    if (splitting.is_coarse(row)) return;
    double diagonal = of.diagonal[row];
    for (long k = of.a.starts[row]; k < of.a.starts[row + 1]; ++k) {
      if (of.counts(row, of.a.columns[k])) diagonal += of.a.values[k];
    }
    for (long k = strong.starts[row]; k < strong.starts[row + 1]; ++k) {
      const long other = strong.columns[k];
      if (splitting.is_coarse(other)) {
        diagonal -= strong.values[k];
      } else if (direct.starts[other] < direct.starts[other + 1]) {
        // Counting needs no values.
        const double weight = writer.columns == nullptr ? 0 : share(row, other, strong.values[k], diagonal);
        writer.add(other, weight);
      }
    }
    if (writer.columns == nullptr) return;
    for (long k = first; k < writer.next; ++k) writer.values[k] *= diagonal == 0 ? 0 : -1 / diagonal;
  }

  double share(long row, long other, double coupling, double& diagonal) const {
    double onwards = 0;
    for (long l = direct.starts[other]; l < direct.starts[other + 1]; ++l) onwards += direct.values[l];
    const long back = strong.find(other, row);
    const double weight = coupling / (onwards + (back < 0 ? 0 : strong.values[back]));
    diagonal -= weight * onwards;
    return weight;
  }
};

/// A rule for the largest weights of each row, scaled to keep its sum.
struct LargestWeights {
  static constexpr int kept = 4;
  Rows p;

  /// In single precision, so that round-off does not decide between equals.
  float size(long entry) const { return static_cast<float>(fabs(p.values[entry])); }

  void operator()(long row, RowWriter& writer) const {
    long largest[kept + 1];
    int count = 0;
    double whole = 0, part = 0;
    for (long k = p.starts[row]; k < p.starts[row + 1]; ++k) {
      whole += p.values[k];
      int place = count;
      for (; place > 0 && size(k) > size(largest[place - 1]); --place) largest[place] = largest[place - 1];
      largest[place] = k;
      if (count < kept) ++count;
    }
    for (int n = 0; n < count; ++n) part += p.values[largest[n]];
    for (int n = 0; n < count; ++n)
      writer.add(p.columns[largest[n]], p.values[largest[n]] * (part == 0 ? 1 : whole / part));
  }
};

/// The component of each coarse unknown.
struct CoarseComponents {
  Splitting splitting;
  const int* fine;
  int* coarse;

  void operator()(long row) const {
    if (splitting.is_coarse(row)) coarse[splitting.numbers[row]] = fine[row];
  }
};

}  // namespace kiln::kernel::sparse
