#include "kiln/basis/elements/element.hpp"

#include <algorithm>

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

}  // namespace

Element::Element(const CellType& cell, int degree)
    : cell_(&cell), line_(Basis::lobatto(degree)), size_(cell.node_count(degree)) {
  if (!cell.is_product && degree > max_simplex_degree) {
    throw InputError("Native {} have degree 1 to {}, not {}.", cell.plural, max_simplex_degree, degree);
  }
}

Element::Element(int dimension, Basis line)
    : cell_(&CellType::cube(dimension)), line_(std::move(line)), size_(cell_->node_count(degree())) {}

std::vector<double> Element::nodes() const {
  if (!cell_->is_product) return simplex_nodes(cell_->dimension, degree());
  std::vector<double> places;
  for (const LatticePoint& node : cell_->lattice(degree())) {
    for (int d = 0; d < cell_->dimension; ++d) places.push_back(line_.nodes()[node[d]]);
  }
  return places;
}

CellTable Element::at(std::span<const double> points) const {
  return cell_->is_product ? product_table(*cell_, line_, points) : simplex_table(cell_->dimension, degree(), points);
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
  const CellType::Entity& whole = cell_->entities[cell_->inside];
  std::vector<int> frame{0};
  for (int d = 0; d < cell_->dimension; ++d) frame.push_back(whole.corners[whole.end_of_axis(d)]);
  const int face = static_cast<int>(std::ranges::find(cell_->faces, entity) - cell_->faces.begin());
  if (entity != cell_->inside) {
    std::swap(frame[cell_->is_product ? 1 + face / 2 : face], frame.back());
    if (cell_->is_product && face % 2 == 1) {
      for (int& corner : frame) corner ^= 1 << face / 2;
    }
  }
  return turned(frame);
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

CellRule cell_rule(const CellType& cell, const Quadrature& quadrature, bool on_face) {
  const int dimension = cell.dimension, spanned = dimension - (on_face ? 1 : 0);
  if (quadrature.rule == Quadrature::Rule::other) {
    throw InputError("A rule of your own points on a line does not fit {}. Use Quadrature::exact_to.", cell.plural);
  }
  if (quadrature.rule == Quadrature::Rule::lobatto) {
    const int degree = quadrature.size() - 1;
    CellRule nodes{Element(cell, degree).nodes(), std::vector<double>(CellType::simplex(spanned).node_count(degree))};
    nodes.points.resize(nodes.weights.size() * dimension);
    return nodes;
  }
  const CellRule own = simplex_rule(spanned, quadrature.degree());
  CellRule rule{std::vector<double>(own.weights.size() * dimension), own.weights};
  for (Size p = 0; p < own.size(); ++p) std::copy_n(&own.points[p * spanned], spanned, &rule.points[p * dimension]);
  return rule;
}

Quadrature usual_quadrature(const Element& element, int geometry_degree) {
  if (element.cell().is_product) return Quadrature::gauss(element.degree() + 2);
  const int of_determinant = std::min(element.cell().dimension * (geometry_degree - 1), max_simplex_rule_degree);
  return Quadrature::exact_to(std::max(2 * element.degree(), of_determinant));
}

Size point_count(const CellType& cell, const Quadrature& quadrature, bool on_face) {
  return cell.is_product ? power(quadrature.size(), cell.dimension - (on_face ? 1 : 0))
                         : cell_rule(cell, quadrature, on_face).size();
}

}  // namespace kiln::internal
