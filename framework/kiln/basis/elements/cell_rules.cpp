#include "kiln/basis/elements/cell_rules.hpp"

#include <algorithm>

#include "kiln/basis/elements/half_turns.hpp"
#include "kiln/core/error.hpp"

namespace kiln::internal {
namespace {

// The base's points at each point of a line, which is a new last direction.
CellRule extruded(const CellRule& base, int degree) {
  const CellRule line = simplex_rule(1, degree);
  const Size dimension = std::ssize(base.points) / base.size();
  CellRule rule;
  for (int k = 0; k < line.size(); ++k) {
    for (Size p = 0; p < base.size(); ++p) {
      rule.points.insert(rule.points.end(), &base.points[p * dimension], &base.points[p * dimension] + dimension);
      rule.points.push_back(line.points[k]);
      rule.weights.push_back(base.weights[p] * line.weights[k]);
    }
  }
  return rule;
}

// A kernel does the points of an orbit together.
CellRule by_orbits(const CellRule& rule) {
  CellRule ordered;
  for (const TurnOrbit& orbit : half_turn_orbits(rule.points)) {
    for (auto point = orbit.begin(); point != orbit.end(); ++point) {
      if (std::find(orbit.begin(), point, *point) != point) continue;
      std::ranges::copy(std::span(rule.points).subspan(Size{3} * *point, 3), std::back_inserter(ordered.points));
      ordered.weights.push_back(rule.weights[*point]);
    }
  }
  return ordered;
}

// On the cell as a part of the unit cube.
CellRule gauss_rule(const CellType& cell, int degree) {
  if (cell.kind == CellKind::tetrahedron) return by_orbits(simplex_rule(3, degree));
  if (cell.is_simplex() || cell.dimension == 1) return simplex_rule(cell.dimension, degree);
  if (cell.kind == CellKind::prism) return extruded(simplex_rule(2, degree), degree);
  const CellRule base = gauss_rule(CellType::cube(cell.dimension - 1), degree);
  if (cell.is_product) return extruded(base, degree);
  // A pyramid is a cube whose layers shrink, and their area adds two to the degree.
  CellRule rule = extruded(base, degree + 2);
  for (Size p = 0; p < rule.size(); ++p) {
    const double width = 1 - rule.points[3 * p + 2];
    for (const int d : {0, 1}) rule.points[3 * p + d] *= width;
    rule.weights[p] *= width * width;
  }
  return rule;
}

// The direction at whose lower end a face lies. For the inside it is past the last.
int normal_of(const CellType& cell, CellKind part) {
  return part == cell.kind ? cell.dimension : cell.has_as_side(part) ? 1 : cell.dimension - 1;
}

CellRule nodes_on(const CellType& cell, CellKind part, int degree) {
  const std::vector<double> places = Element(cell, degree).nodes();
  CellRule rule;
  auto place = places.begin();
  for (const LatticePoint& node : cell.lattice(degree)) {
    if (part == cell.kind || node[normal_of(cell, part)] == 0) {
      rule.points.insert(rule.points.end(), place, place + cell.dimension);
      rule.weights.push_back(0);
    }
    place += cell.dimension;
  }
  return rule;
}

}  // namespace

CellRule cell_rule(const CellType& cell, CellKind part, const Quadrature& quadrature) {
  if (quadrature.rule == Quadrature::Rule::other) {
    throw InputError("A rule of your own points on a line does not fit {}. Use Quadrature::exact_to.", cell.plural);
  }
  if (quadrature.rule == Quadrature::Rule::lobatto) return nodes_on(cell, part, quadrature.size() - 1);
  const CellRule own = gauss_rule(CellType::of(part), quadrature.degree());
  const int normal = normal_of(cell, part);
  CellRule rule;
  auto coordinate = own.points.begin();
  for (const double weight : own.weights) {
    for (int d = 0; d < cell.dimension; ++d) {
      const double x = d == normal ? 0 : *coordinate++;
      rule.points.push_back(cell.is_product ? 2 * x - 1 : x);
    }
    rule.weights.push_back(cell.is_product ? cell.volume * weight : weight);
  }
  return rule;
}

Size point_count(const CellType& cell, CellKind part, const Quadrature& quadrature) {
  if (cell.is_product) return power(quadrature.size(), cell.dimension - (part == cell.kind ? 0 : 1));
  if (quadrature.rule == Quadrature::Rule::lobatto) return CellType::of(part).node_count(quadrature.size() - 1);
  if (part == CellKind::tetrahedron && quadrature.rule == Quadrature::Rule::gauss)
    return quadrature.points_in_simplex(3);
  return cell_rule(cell, part, quadrature).size();
}

int volume_degree(const CellType& cell, int geometry_degree) {
  const int of_determinant = cell.dimension * geometry_degree - (cell.is_simplex() ? cell.dimension : 1);
  return std::clamp(of_determinant, 1, max_simplex_rule_degree);
}

Quadrature usual_quadrature(const CellTypes& cells, int degree, int geometry_degree) {
  if (cells.are_products()) return Quadrature::gauss(degree + 2);
  return Quadrature::exact_to(std::max(2 * degree, volume_degree(cells.largest(), geometry_degree)));
}

}  // namespace kiln::internal
