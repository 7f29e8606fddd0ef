#include "kiln/basis/elements/element.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/basis/elements/pyramid_basis.hpp"
#include "kiln/basis/elements/simplex_basis.hpp"
#include "kiln/core/error.hpp"

namespace kiln::internal {
namespace {

CellTable product_table(const CellType& cell, const Basis& line, std::span<const double> points) {
  const int dimension = cell.dimension, side = line.size();
  const std::vector<LatticePoint> nodes = cell.lattice(side - 1);
  CellTable table{static_cast<int>(points.size()) / dimension, static_cast<int>(nodes.size()), 1 + dimension};
  table.entries.assign(table.place(table.points, 0, 0), 1);
  for (Size p = 0; p < table.points; ++p) {
    const BasisTable factors = line.at(points.subspan(p * dimension, dimension));
    for (int part = 0; part <= dimension; ++part) {
      for (int d = 0; d < dimension; ++d) {
        const std::vector<double>& factor = part == 1 + d ? factors.derivatives : factors.values;
        for (int n = 0; n < table.functions; ++n)
          table.entries[table.place(p, part, n)] *= factor[d * side + nodes[n][d]];
      }
    }
  }
  return table;
}

// A triangle's functions times a line's.
CellTable prism_table(const Basis& line, std::span<const double> points) {
  const int degree = line.size() - 1;
  CellTable table{static_cast<int>(points.size()) / 3,
                  static_cast<int>(CellType::of(CellKind::prism).node_count(degree)), 4};
  for (Size p = 0; p < table.points; ++p) {
    const CellTable base = simplex_table(2, degree, points.subspan(3 * p, 2));
    const BasisTable height = line.at(std::array{2 * points[3 * p + 2] - 1});
    for (int part = 0; part < table.parts; ++part) {
      for (int k = 0; k <= degree; ++k) {
        const double factor = part == 3 ? 2 * height.derivatives[k] : height.values[k];
        for (int n = 0; n < base.functions; ++n) table.entries.push_back(factor * base.at(0, part % 3, n));
      }
    }
  }
  return table;
}

// The corners at the origin and at the end of each axis, once a product's face is the lower end of its last direction.
std::vector<int> product_frame(const CellType& cell, int entity) {
  std::vector<int> frame{0};
  for (int d = 0; d < cell.dimension; ++d) frame.push_back(1 << d);
  const int face = static_cast<int>(std::ranges::find(cell.faces, entity) - cell.faces.begin());
  std::swap(frame[1 + face / 2], frame.back());
  for (int& corner : frame) corner ^= face % 2 << face / 2;
  return frame;
}

// The same for any other cell: the face's own axes, and the edge that leaves it at its first corner.
std::vector<int> dense_frame(const CellType& cell, int entity) {
  const CellType::Entity& face = cell.entities[entity];
  std::vector<int> frame{face.corners[0]};
  for (int a = 0; a < face.dimension; ++a) frame.push_back(face.corners[face.end_of_axis(a)]);
  for (const int edge : cell.entities_of_dimension(1)) {
    const std::vector<int>& ends = cell.entities[edge].corners;
    if (std::ranges::count(ends, frame[0]) > 0 && !cell.in_closure(edge, entity))
      frame.push_back(ends[0] + ends[1] - frame[0]);
  }
  if (cell.has_as_side(face.kind)) std::swap(frame[2], frame[3]);
  return frame;
}

}  // namespace

Element::Element(const CellType& cell, int degree)
    : cell_(&cell), line_(Basis::lobatto(degree)), size_(cell.node_count(degree)) {
  if (!cell.is_product && degree > max_dense_degree) {
    throw InputError("Native {} have degree 1 to {}, not {}.", cell.plural, max_dense_degree, degree);
  }
}

Element::Element(int dimension, Basis line)
    : cell_(&CellType::cube(dimension)), line_(std::move(line)), size_(cell_->node_count(degree())) {}

std::vector<double> Element::nodes() const {
  if (cell_->is_simplex()) return simplex_nodes(cell_->dimension, degree());
  if (cell_->kind == CellKind::pyramid) return pyramid_nodes(degree());
  std::vector<double> places;
  if (cell_->kind == CellKind::prism) {
    const std::vector<double> base = simplex_nodes(2, degree());
    for (const double z : line_.nodes()) {
      for (std::size_t at = 0; at < base.size(); at += 2)
        places.insert(places.end(), {base[at], base[at + 1], (z + 1) / 2});
    }
    return places;
  }
  for (const LatticePoint& node : cell_->lattice(degree())) {
    for (int d = 0; d < cell_->dimension; ++d) places.push_back(line_.nodes()[node[d]]);
  }
  return places;
}

std::vector<double> Element::fold_samples() const {
  std::vector<double> places = nodes();
  constexpr double gap = 0x1p-20;
  if (cell_->kind == CellKind::pyramid)
    places.insert(places.end(), {0, 0, 1 - gap, gap, 0, 1 - gap, 0, gap, 1 - gap, gap, gap, 1 - gap});
  return places;
}

CellTable Element::at(std::span<const double> points) const {
  if (cell_->is_product) return product_table(*cell_, line_, points);
  if (cell_->is_simplex()) return simplex_table(cell_->dimension, degree(), points);
  return cell_->kind == CellKind::prism ? prism_table(line_, points) : pyramid_table(degree(), points);
}

Resampling Element::to_points(std::span<const double> points) const {
  const CellTable all = at(points);
  BasisTable table{all.points, all.functions};
  for (int p = 0; p < all.points; ++p) {
    for (int n = 0; n < all.functions; ++n) table.values.push_back(all.at(p, 0, n));
  }
  return {table, 1};
}

Resampling Element::to_nodes(int degree) const {
  const Element other(*cell_, degree);
  if (cell_->is_product) return {line_.at(other.line().nodes()), cell_->dimension};
  return to_points(other.nodes());
}

Resampling Element::to_even_points(int degree) const {
  std::vector<double> points;
  if (cell_->is_product) {
    for (int i = 0; i <= degree; ++i) points.push_back((2.0 * i - degree) / degree);
    return {line_.at(points), cell_->dimension};
  }
  for (const LatticePoint& node : cell_->lattice(degree)) {
    for (int d = 0; d < cell_->dimension; ++d) points.push_back(1.0 * node[d] / degree);
  }
  return to_points(points);
}

std::vector<int> Element::turned_to(int entity) const {
  if (entity != cell_->inside) return turned((cell_->is_product ? product_frame : dense_frame)(*cell_, entity));
  std::vector<int> order(size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<int> Element::turned(std::span<const int> frame) const {
  const std::vector<LatticePoint> nodes = cell_->lattice(degree());
  const auto from_z_to_x = [](const LatticePoint& at) { return LatticePoint{at[2], at[1], at[0]}; };
  const LatticePoint& origin = cell_->corners[frame[0]];
  std::vector<int> order;
  order.reserve(nodes.size());
  for (const LatticePoint& node : nodes) {
    LatticePoint old{};
    for (int c = 0; c < cell_->dimension; ++c) {
      old[c] = degree() * origin[c];
      for (int d = 0; d < cell_->dimension; ++d) old[c] += node[d] * (cell_->corners[frame[1 + d]][c] - origin[c]);
    }
    order.push_back(
        static_cast<int>(std::ranges::lower_bound(nodes, from_z_to_x(old), {}, from_z_to_x) - nodes.begin()));
  }
  return order;
}

}  // namespace kiln::internal
