#include "kiln/operator/codegen/dense_layout.hpp"

#include <algorithm>
#include <map>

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

}  // namespace

DenseLayout::DenseLayout(const KernelPlan& plan, const Schedule& schedule) {
  const bool in_registers = schedule.scratch == kernel::Scratch::local;
  std::map<std::pair<int, std::vector<double>>, int> starts;
  const auto add = [&](const FieldPlan& field, bool waits_at_points) {
    const CellTable& table = field.tables.dense;
    const int parts = field.has_gradient ? table.parts : 1;
    const std::vector<double> entries = entries_of(table, parts, schedule);
    const auto [known, is_new] = starts.try_emplace({parts, entries}, static_cast<int>(tables.size()));
    if (is_new) tables.insert(tables.end(), entries.begin(), entries.end());
    const FieldPlace place{table.functions, parts, known->second, scratch_numbers, has_identity_values(table)};
    scratch_numbers += field.components * (waits_at_points ? parts * table.points : table.functions);
    most_nodes = std::max(most_nodes, table.functions);
    has_collocated_field |= place.is_collocated;
    products += Size{field.components} * (place.is_collocated ? parts - 1 : parts) * table.points * table.functions;
    return place;
  };
  for (const FieldPlan& field : plan.sources) sources.push_back(add(field, false));
  for (const FieldPlan& field : plan.targets) targets.push_back(add(field, !in_registers));
}

}  // namespace kiln::internal
