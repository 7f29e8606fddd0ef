#include "kiln/basis/basis.hpp"

#include <algorithm>
#include <set>

#include "kiln/basis/quadrature.hpp"
#include "kiln/core/error.hpp"

namespace kiln {

Basis Basis::lobatto(int degree) { return lagrange(Quadrature::lobatto(degree + 1).points); }

Basis Basis::lagrange(std::vector<double> nodes) {
  if (nodes.empty() || std::set(nodes.begin(), nodes.end()).size() != nodes.size()) {
    throw InputError("A Lagrange basis needs at least one node, and no node twice.");
  }
  Basis basis;
  basis.nodes_ = std::move(nodes);
  return basis;
}

Basis Basis::tabulated(std::vector<double> points, BasisTable table) {
  const Size entries = Size{table.points} * table.functions;
  if (entries < 1 || std::ssize(points) != table.points || std::ssize(table.values) != entries ||
      std::ssize(table.derivatives) != entries) {
    throw InputError("A table of {} functions at {} points has {} values, {} derivatives and {} positions.",
                     table.functions, table.points, table.values.size(), table.derivatives.size(), points.size());
  }
  Basis basis;
  basis.tabulated_points_ = std::move(points);
  basis.table_ = std::move(table);
  return basis;
}

BasisTable Basis::at(std::span<const double> points) const {
  if (nodes_.empty()) {
    if (std::ranges::equal(points, tabulated_points_)) return table_;
    throw InputError("This basis is known only at the {} points of its table, and is needed at others.", table_.points);
  }
  BasisTable table{.points = static_cast<int>(points.size()), .functions = size()};
  for (const long double x : points) {
    for (const long double node : nodes_) {
      long double value = 1, slope = 0;
      for (const long double other : nodes_) {
        if (other == node) continue;
        slope = (slope * (x - other) + value) / (node - other);
        value *= (x - other) / (node - other);
      }
      table.values.push_back(static_cast<double>(value));
      table.derivatives.push_back(static_cast<double>(slope));
    }
  }
  return table;
}

void internal::interpolate(const BasisTable& table, int dimension, int width, const double* from, double* to,
                           std::vector<double>& work) {
  const Size half = power(std::max(table.points, table.functions), dimension) * width;
  work.resize(2 * half);
  for (int direction = 0; direction < dimension; ++direction) {
    const Size inner = power(table.points, direction) * width;
    const Size outer = power(table.functions, dimension - 1 - direction);
    double* result = direction + 1 == dimension ? to : work.data() + direction * half;
    for (Size line = 0; line < outer * table.points; ++line) {
      const double* weights = &table.values[line % table.points * table.functions];
      const double* source = from + line / table.points * table.functions * inner;
      double* target = result + line * inner;
      for (Size i = 0; i < inner; ++i) target[i] = weights[0] * source[i];
      for (int f = 1; f < table.functions; ++f) {
        for (Size i = 0; i < inner; ++i) target[i] += weights[f] * source[f * inner + i];
      }
    }
    from = result;
  }
}

}  // namespace kiln
