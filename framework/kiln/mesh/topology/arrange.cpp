#include "kiln/mesh/topology/arrange.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <memory>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/topology/order_corners.hpp"

namespace kiln::internal {
namespace {

// A symmetry of the reference element. Each list gives the old number of what then stands at each place.
struct CellSymmetry {
  std::vector<int> corners, nodes, faces;
};

// The new direction d is the old axes[d], reversed if bit d of `flips` is set.
CellSymmetry symmetry(const WholeMesh& whole, const std::array<int, 3>& axes, int flips) {
  const auto lattice = [&](int side) {
    std::vector<int> old(power(side, whole.dimension));
    for (int n = 0; n < std::ssize(old); ++n) {
      for (int d = 0; d < whole.dimension; ++d) {
        const int at = digits(n, side)[d];
        old[n] += static_cast<int>(power(side, axes[d])) * ((flips >> d & 1) != 0 ? side - 1 - at : at);
      }
    }
    return old;
  };
  CellSymmetry result{lattice(2), lattice(whole.geometry_degree + 1)};
  for (int f = 0; f < 2 * whole.dimension; ++f) result.faces.push_back(2 * axes[f / 2] + ((f ^ flips >> f / 2) & 1));
  return result;
}

std::vector<CellSymmetry> rotations(const WholeMesh& whole) {
  std::vector<CellSymmetry> all;
  std::array axes{0, 1, 2};
  do {
    const bool is_odd = axes[1] != (axes[0] + 1) % 3;
    for (unsigned flips = 0; flips < 1U << whole.dimension; ++flips) {
      if (is_odd == (std::popcount(flips) % 2 == 1)) all.push_back(symmetry(whole, axes, static_cast<int>(flips)));
    }
  } while (std::next_permutation(axes.begin(), axes.begin() + whole.dimension));
  return all;
}

class Arranger {
 public:
  explicit Arranger(WholeMesh& whole)
      : whole_(whole),
        are_products_(whole.cells.are_products()),
        dimension_(whole.dimension),
        side_(whole.geometry_degree + 1),
        neighbours_(whole.elements(), {-1, -1, -1, -1, -1, -1}),
        morton_order_(morton_order()) {}

  // Returns the volumes' numbers in the file. One that is folded over its neighbours then overlaps them, which is
  // refused.
  std::set<GlobalIndex> mirror_backward_elements() {
    const std::vector<char> is_backward = are_products_ ? mirror_products() : order_corners(whole_);
    std::set<GlobalIndex> labels;
    for (Index e = 0; e < whole_.elements(); ++e) {
      if (is_backward[e] == 0) continue;
      // Gmsh numbers lines and surfaces either way round, so those are not worth a word.
      if (dimension_ == 3) labels.insert(whole_.labels[e]);
    }
    return labels;
  }

  void find_neighbours(int shard, int shards) {
    // Two elements share a face, and an eighth more is allowed for the surface.
    KeyTable table(whole_.elements() * std::ssize(whole_.cells.largest().faces) / 2 * 9 / 8 / shards);
    std::vector<std::pair<Index, int>> first;
    std::array<Key, 6> keys{};
    for (const Index e : morton_order_) {
      const CellType& cell = whole_.cell(e);
      for (int f = 0; f < std::ssize(cell.faces); ++f) {
        keys[f] = canonical_form(entity_corners(cell, whole_.corners_of(e), cell.faces[f])).key;
        if (shard_of(keys[f], shards) == shard) table.prefetch(keys[f]);
      }
      for (int f = 0; f < std::ssize(cell.faces); ++f) {
        if (shard_of(keys[f], shards) != shard) continue;
        const auto [number, is_new] = table.insert(keys[f]);
        if (is_new) {
          first.emplace_back(e, f);
        } else {
          neighbours_[e][f] = first[number].first;
          neighbours_[first[number].first][first[number].second] = e;
        }
      }
    }
  }

  // Rotates one element of each connected piece to follow x, y and z, and the rest, breadth first, to agree with a
  // neighbour. Only a mesh of cubes is rotated. Returns the number of pieces.
  Index align_axes() {
    const std::vector<CellSymmetry> choices = are_products_ ? rotations(whole_) : std::vector<CellSymmetry>();
    std::vector<const CellSymmetry*> chosen(whole_.elements());
    std::vector<bool> is_reached(whole_.elements());
    std::vector<Index> queue;
    Index pieces = 0;
    for (Index seed = 0; seed < whole_.elements(); ++seed) {
      if (is_reached[seed]) continue;
      ++pieces;
      is_reached[seed] = true;
      if (!choices.empty()) {
        const auto alignment = [&](const CellSymmetry& s) { return alignment_with_axes(seed, s); };
        chosen[seed] = &*std::ranges::max_element(choices, {}, alignment);
        reorient(seed, *chosen[seed]);
      }
      queue.assign(1, seed);
      for (std::size_t next = 0; next < queue.size(); ++next) {
        const Index e = queue[next];
        for (int f = 0; f < std::ssize(neighbours_[e]); ++f) {
          const Index other = neighbours_[e][f];
          if (other < 0 || is_reached[other]) continue;
          is_reached[other] = true;
          queue.push_back(other);
          const auto fitting =
              std::ranges::find_if(choices, [&](const CellSymmetry& s) { return fits(e, f, other, s); });
          if (fitting == choices.begin() || fitting == choices.end()) continue;
          chosen[other] = &*fitting;
          reorient(other, *fitting);
        }
      }
    }
    turn_nodes([&](Size e) { return chosen[e]; });
    return pieces;
  }

  // The elements' old numbers in their new order.
  std::vector<Index> order_in_rows() {
    if (!are_products_) return morton_order_;
    constexpr int longest_row = 64;
    std::vector<Index> order;
    std::vector<bool> is_placed(whole_.elements());
    const auto continues = [&](Index e, int end) {
      const Index other = neighbours_[e][end];
      return other >= 0 && !is_placed[other] && neighbours_[other][1 - end] == e;
    };
    for (Index e : morton_order_) {
      if (is_placed[e]) continue;
      int length = 1;
      for (; length < longest_row && continues(e, 0); ++length) e = neighbours_[e][0];
      for (length = 1;; ++length, e = neighbours_[e][1]) {
        is_placed[order.emplace_back(e)] = true;
        if (length == longest_row || !continues(e, 1)) break;
      }
    }
    return order;
  }

  Neighbours reorder(const std::vector<Index>& order) && {
    std::vector<Index> place(order.size());
    for (Index e = 0; e < std::ssize(order); ++e) place[order[e]] = e;
    for (auto& across : neighbours_) {
      for (Index& other : across) other = other < 0 ? other : place[other];
    }
    for (Group& group : whole_.groups) {
      for (ElementPart& part : group.parts) part.element = place[part.element];
    }
    const auto apply = [&]<class T>(std::vector<T>& rows) {
      const Size width = std::ssize(rows) / std::ssize(order);
      const auto old = std::make_unique_for_overwrite<T[]>(rows.size());
      parallel_for("element order", std::ssize(order),
                   [&](Size e) { std::copy_n(&rows[e * width], width, &old[e * width]); });
      parallel_for("element order", std::ssize(order),
                   [&](Size e) { std::copy_n(&old[order[e] * width], width, &rows[e * width]); });
    };
    apply(whole_.corners);
    apply(whole_.nodes);
    apply(whole_.kinds);
    apply(whole_.labels);
    apply(neighbours_);
    return std::move(neighbours_);
  }

 private:
  std::span<double> nodes_of(Index e) const { return whole_.nodes_of(e); }

  // [element]: whether it was mirrored.
  std::vector<char> mirror_products() {
    const CellSymmetry mirror = symmetry(whole_, {0, 1, 2}, 1);
    std::vector<char> is_backward(whole_.elements());
    parallel_for("element sizes", whole_.elements(),
                 [&](Size e) { is_backward[e] = signed_size(nodes_of(static_cast<Index>(e))) < 0; });
    turn_nodes([&](Size e) { return is_backward[e] != 0 ? &mirror : nullptr; });
    for (Index e = 0; e < whole_.elements(); ++e) {
      if (is_backward[e] != 0) reorient(e, mirror);
    }
    return is_backward;
  }

  void reorient(Index e, const CellSymmetry& symmetry) {
    permute(whole_.corners_of(e), symmetry.corners, corner_copy_);
    permute(std::span(neighbours_[e]).first(symmetry.faces.size()), symmetry.faces, face_copy_);
  }

  // `symmetry_of` gives null for an element that stays as it is.
  void turn_nodes(const auto& symmetry_of) {
    for_ranges("element axes", whole_.elements(), [&](Size begin, Size end) {
      std::vector<double> copy;
      for (auto e = static_cast<Index>(begin); e < end; ++e) {
        if (const CellSymmetry* symmetry = symmetry_of(e)) permute(nodes_of(e), symmetry->nodes, copy);
      }
    });
  }

  // In proportion to the Jacobian determinants at the middles of the small hexahedra between the nodes.
  double signed_volume(std::span<const double> x) const {
    const std::array<Size, 3> strides{3, 3 * Size{side_}, 3 * Size{side_} * side_};
    double sum = 0;
    for (int cell = 0; cell < power(side_ - 1, 3); ++cell) {
      const std::array<int, 3> at = digits(cell, side_ - 1);
      const double* first = &x[at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2]];
      std::array<std::array<double, 3>, 3> j{};
      for (int corner = 1; corner < 8; ++corner) {
        const std::array<int, 3> up = digits(corner, 2);
        const double* node = first + up[0] * strides[0] + up[1] * strides[1] + up[2] * strides[2];
        for (int d = 0; d < 3; ++d) {
          for (int c = 0; c < 3; ++c) j[d][c] += (2 * up[d] - 1) * (node[c] - first[c]);
        }
      }
      for (int c = 0; c < 3; ++c)
        sum += j[0][c] * (j[1][(c + 1) % 3] * j[2][(c + 2) % 3] - j[1][(c + 2) % 3] * j[2][(c + 1) % 3]);
    }
    return sum;
  }

  // In proportion to a length, area or volume: negative if the element is numbered backwards.
  double signed_size(std::span<const double> x) const {
    if (dimension_ == 1) return x.back() - x.front();
    if (dimension_ == 3) return signed_volume(x);
    double sum = 0;
    for (Size n = 0; n < Size{side_} * (side_ - 1); ++n) {
      if (n % side_ == side_ - 1) continue;
      const double *low = &x[2 * n], *high = &x[2 * (n + side_)];
      sum += (high[2] - low[0]) * (high[1] - low[3]) - (high[3] - low[1]) * (high[0] - low[2]);
    }
    return sum;
  }

  // How far the element's axes, so rotated, reach along x, y and z in all.
  double alignment_with_axes(Index e, const CellSymmetry& symmetry) const {
    const auto x = [&](Size node, int d) { return nodes_of(e)[symmetry.nodes[node] * dimension_ + d]; };
    double sum = 0;
    for (int d = 0; d < dimension_; ++d) sum += x((side_ - 1) * power(side_, d), d) - x(0, d);
    return sum;
  }

  // Whether the other element, so rotated, would continue this one across its face.
  bool fits(Index e, int f, Index other, const CellSymmetry& symmetry) const {
    const int direction = f / 2;
    for (int c = 0; c < 1 << dimension_; ++c) {
      if ((c >> direction & 1) != f % 2) continue;
      if (whole_.corners_of(e)[c] != whole_.corners_of(other)[symmetry.corners[c ^ 1 << direction]]) return false;
    }
    return true;
  }

  // The elements, sorted by the Morton codes of their middles.
  std::vector<Index> morton_order() const {
    constexpr int bits = 20;
    const auto middle = [&](Index e, int d) { return nodes_of(e)[d] / 2 + nodes_of(e).last(dimension_)[d] / 2; };
    std::array<double, 3> lower{};
    double size = std::numeric_limits<double>::min();
    for (int d = 0; d < dimension_; ++d) {
      lower[d] = middle(0, d);
      for (Index e = 0; e < whole_.elements(); ++e) lower[d] = std::min(lower[d], middle(e, d));
      for (Index e = 0; e < whole_.elements(); ++e) size = std::max(size, middle(e, d) - lower[d]);
    }
    std::vector<std::pair<std::uint64_t, Index>> codes(whole_.elements());
    for (Index e = 0; e < whole_.elements(); ++e) {
      codes[e].second = e;
      for (int d = 0; d < dimension_; ++d) {
        const auto cell = static_cast<std::uint64_t>((middle(e, d) - lower[d]) / size * ((1 << bits) - 1));
        for (int bit = 0; bit < bits; ++bit) codes[e].first |= (cell >> bit & 1) << (3 * bit + d);
      }
    }
    std::ranges::sort(codes);
    std::vector<Index> order(codes.size());
    std::ranges::transform(codes, order.begin(), [](const auto& code) { return code.second; });
    return order;
  }

  WholeMesh& whole_;
  bool are_products_;
  int dimension_, side_;
  Neighbours neighbours_;
  std::vector<Index> morton_order_;
  std::vector<GlobalIndex> corner_copy_;
  std::vector<Index> face_copy_;
};

}  // namespace

Arrangement arrange(WholeMesh& whole) {
  Arranger arranger(whole);
  std::set<GlobalIndex> mirrored = arranger.mirror_backward_elements();
  const int shards = shard_count(whole.elements());
  for_tasks("neighbours", shards, [&](Size shard) { arranger.find_neighbours(static_cast<int>(shard), shards); });
  const Index pieces = arranger.align_axes();
  const std::vector<Index> order = arranger.order_in_rows();
  return {std::move(arranger).reorder(order), pieces, std::move(mirrored)};
}

}  // namespace kiln::internal
