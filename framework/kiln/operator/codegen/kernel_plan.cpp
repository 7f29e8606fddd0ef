#include "kiln/operator/codegen/kernel_plan.hpp"

#include <algorithm>

#include "kiln/operator/launch/sweep.hpp"
#include "kiln/operator/sampling/element_field.hpp"

namespace kiln::internal {

using argument::Part;
using argument::Role;

namespace {

bool is_gradient(const auto& input) {
  if constexpr (requires { input.part; }) {
    return input.part == Part::gradient;
  } else if constexpr (requires { input.shape; }) {
    return is_gradient(input.shape);
  } else if constexpr (requires { input.state; }) {
    return std::visit([](const auto& state) { return is_gradient(state); }, input.state);
  } else {
    return false;
  }
}

// A kernel takes the last direction for a face's normal, and that of a prism's or a pyramid's side is y.
void exchange_y_and_z(CellTable& table) {
  for (Size p = 0; p < table.points; ++p) {
    const auto along_y = table.entries.begin() + table.place(p, 2, 0);
    std::swap_ranges(along_y, along_y + table.functions, along_y + table.functions);
  }
}

}  // namespace

Argument KernelPlan::input(const Field& field, Ports& ports) {
  if (field.is_nodal()) return nodal(field, ports, Role::source);
  if (field.kind == Field::Kind::data) return data_at(field, false);
  if (field.is_geometric()) use_geometry();
  return argument::BuiltIn{field.kind};
}

Argument KernelPlan::result(const Field& field, Ports& ports) {
  if (field.is_nodal()) return nodal(field, ports, Role::target);
  if (field.kind == Field::Kind::data) return data_at(field, true);
  return argument::BuiltIn{};
}

argument::Nodal KernelPlan::nodal(const Field& field, Ports& ports, Role role) {
  const std::shared_ptr<Port> port = role == Role::source ? ports.source(field) : ports.target(field);
  std::vector<FieldPlan>& fields = role == Role::source ? sources : targets;
  const auto number = static_cast<int>(std::ranges::find(fields, port, &FieldPlan::port) - fields.begin());
  if (number == std::ssize(fields)) {
    const bool is_copied = copies > 1 && field.is_active();
    add(role, {.port = port,
               .components = is_copied ? 1 : port->space.components(),
               .is_copied = is_copied,
               .tables = tables_of(domain->element(port->space))});
  }
  fields[number].has_gradient |= part_of(field) == Part::gradient;
  return {role, number, part_of(field)};
}

argument::Data KernelPlan::data_at(const Field& field, bool is_written) {
  data.push_back({*field.points, is_written, bind()});
  return {data.back().binding, field.points->components()};
}

void KernelPlan::add_attached_inputs() {
  for (const auto& field : qfunction.value().inputs()) {
    add(Role::source,
        {.access = kernel::Access::direct, .tables = tables_of(Element(domain->cell(), field->degree()))});
  }
}

int KernelPlan::add(Role role, FieldPlan field) {
  field.binding = bind();
  if (role == Role::target && field.access == kernel::Access::indexed) field.access = summing_access(domain->runtime());
  std::vector<FieldPlan>& fields = role == Role::source ? sources : targets;
  fields.push_back(std::move(field));
  return static_cast<int>(fields.size()) - 1;
}

int KernelPlan::bind() {
  if (bindings == kernel::max_bindings) {
    throw InputError("{} uses more than {} vectors and arrays of point data. Join some as components.", name, bindings);
  }
  return bindings++;
}

void KernelPlan::use_geometry() {
  if (geometry_binding) return;
  if (!domain->has_nodal_geometry()) {
    geometry_binding = bind();
  } else {
    add(Role::source, {.access = kernel::Access::direct,
                       .components = domain->dimension(),
                       .has_gradient = true,
                       .tables = tables_of(Element(domain->cell(), domain->mesh()->geometry_degree()))});
    geometry_binding = sources.back().binding;
  }
}

std::array<Quadrature, 3> KernelPlan::rules() const {
  std::array<Quadrature, 3> rules;
  for (int d = 0; d < 3; ++d) {
    const bool is_integrated = d < domain->dimension() - (domain->has_faces() ? 1 : 0);
    rules[d] = is_integrated ? quadrature : Quadrature{{-1}, {1}};
  }
  return rules;
}

FieldTables KernelPlan::tables_of(const Element& element) const {
  if (!is_product()) {
    CellTable table = element.at(dense_rule().points);
    if (domain->cell().has_as_side(domain->item_kind())) exchange_y_and_z(table);
    return {.dense = std::move(table), .degree = element.degree()};
  }
  const auto rule = rules();
  FieldTables tables{.degree = element.degree()};
  for (int d = 0; d < 3; ++d)
    tables.lines[d] = d < domain->dimension() ? element.line().at(rule[d].points) : BasisTable{1, 1, {1}, {0}};
  return tables;
}

bool KernelPlan::has_gradients() const {
  const auto has_gradient = [](const Argument& argument) {
    return std::visit([](const auto& alternative) { return is_gradient(alternative); }, argument);
  };
  return std::ranges::any_of(inputs, has_gradient) || std::ranges::any_of(results, has_gradient);
}

}  // namespace kiln::internal
