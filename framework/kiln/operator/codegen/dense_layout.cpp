#include "kiln/operator/codegen/dense_layout.hpp"

#include <algorithm>

#include "kiln/basis/elements/half_turns.hpp"

namespace kiln::internal {
namespace {

// As kernel::DenseTable reads them.
std::vector<double> entries_of(const CellTable& table, int parts, const Schedule& schedule) {
  const Size row = divide_up(Size{parts} * table.functions, 2) * 2, second = row * table.points;
  std::vector<double> entries(2 * second);
  for (Size point = 0; point < table.points; ++point) {
    for (Size part = 0; part < parts; ++part) {
      for (Size node = 0; node < table.functions; ++node) {
        const Size by_point = point * row + part * table.functions + node;
        const Size by_node = (node * parts + part) * table.points + point;
        entries[by_point] = table.at(point, part, node);
        entries[second + (schedule.scratch == kernel::Scratch::local ? by_point : by_node)] = entries[by_point];
      }
    }
  }
  if (schedule.unrolls_dense_points) entries.resize(second);
  return entries;
}

bool has_identity_values(const CellTable& table) {
  if (table.points != table.functions) return false;
  for (int point = 0; point < table.points; ++point) {
    for (int node = 0; node < table.functions; ++node) {
      if (table.at(point, 0, node) != (point == node ? 1 : 0)) return false;
    }
  }
  return true;
}

int parts_of(const FieldPlan& field) { return field.has_gradient ? field.tables.dense.parts : 1; }

bool gains_by_symmetry(const FieldPlan& field, const KernelPlan& plan) {
  // With one orbit of nodes or of points, the additions cost what the products save.
  const CellTable& table = field.tables.dense;
  return plan.domain->item_kind() == CellKind::tetrahedron && plan.quadrature.rule == Quadrature::Rule::gauss &&
         std::min(table.points, table.functions) > 4;
}

}  // namespace

DenseLayout::DenseLayout(const KernelPlan& plan, const Schedule& schedule) {
  const auto add = [&](const FieldPlan& field, bool is_target) {
    if (schedule.unrolls_dense_points && gains_by_symmetry(field, plan)) return add_symmetric(field, plan);
    return add_dense(field, schedule, is_target && schedule.scratch != kernel::Scratch::local);
  };
  for (const FieldPlan& field : plan.sources) sources.push_back(add(field, false));
  for (const FieldPlan& field : plan.targets) targets.push_back(add(field, true));
}

int DenseLayout::start_of(const std::vector<double>& entries) {
  const auto [known, is_new] = starts_.try_emplace(entries, static_cast<int>(tables.size()));
  if (is_new) tables.insert(tables.end(), entries.begin(), entries.end());
  return known->second;
}

DenseLayout::FieldPlace DenseLayout::add_dense(const FieldPlan& field, const Schedule& schedule, bool waits_at_points) {
  const CellTable& table = field.tables.dense;
  const int parts = parts_of(field);
  FieldPlace place{table.functions, parts, start_of(entries_of(table, parts, schedule)), scratch_numbers,
                   has_identity_values(table)};
  scratch_numbers += field.components * (waits_at_points ? parts * table.points : table.functions);
  most_nodes = std::max(most_nodes, table.functions);
  has_collocated_field |= place.is_collocated;
  products += Size{field.components} * (place.is_collocated ? parts - 1 : parts) * table.points * table.functions;
  return place;
}

DenseLayout::FieldPlace DenseLayout::add_symmetric(const FieldPlan& field, const KernelPlan& plan) {
  const CellTable& table = field.tables.dense;
  const int parts = parts_of(field);
  const std::vector<TurnOrbit> points = half_turn_orbits(plan.dense_rule().points);
  const std::vector<TurnOrbit> nodes = half_turn_orbits(Element(plan.domain->cell(), field.tables.degree).nodes());
  const std::vector<double> entries = symmetric_entries(table, parts, points, nodes);
  FieldPlace place{table.functions, parts, start_of(entries), scratch_numbers, false};
  for (const TurnOrbit& orbit : nodes) place.members.insert(place.members.end(), orbit.begin(), orbit.end());
  place.places.resize(table.points);
  for (int at = 4 * static_cast<int>(points.size()) - 1; at >= 0; --at) place.places[points[at / 4][at % 4]] = at;

  scratch_numbers += field.components * 4 * (static_cast<int>(nodes.size()) + parts);
  constexpr Size additions_in_orbit = 8;
  const Size additions =
      additions_in_orbit * (std::ssize(nodes) + parts * std::ssize(points)) + Size{parts - 1} * table.points;
  products += field.components * (std::ssize(entries) - std::ranges::count(entries, 0) + additions);
  return place;
}

}  // namespace kiln::internal
