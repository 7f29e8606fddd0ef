#include "kiln/operator/codegen/kernel_plan.hpp"

#include <algorithm>

namespace kiln::internal {

using Kind = Field::Kind;

std::string part_of(Kind kind, const std::string& field) {
  return fmt::format("{}<{}>", kind == Kind::gradient ? "GradientOf" : "ValueOf", field);
}

std::string KernelPlan::argument(const Field& field, Ports& ports) {
  const auto geometric = [&](const char* type) { return use_geometry(), type; };
  switch (field.kind) {
    case Kind::value:
    case Kind::gradient:
      return nodal(field, ports.source(field), true);
    case Kind::data:
      return data_at(field, false);
    case Kind::coordinates:
      return geometric("CoordinatesAt");
    case Kind::jacobian:
      return geometric("JacobianAt");
    case Kind::measure:
      return geometric("MeasureAt");
    case Kind::normal:
      return geometric("NormalAt");
    case Kind::placement:
      return geometric("PlacementAt");
    case Kind::weight:
      return "WeightAt";
    case Kind::time:
      return "TimeAt";
    case Kind::clock:
      return "ClockAt";
    case Kind::absent:
      break;
  }
  return "Absent";
}

std::string KernelPlan::result(const Field& field, Ports& ports) {
  if (field.is_nodal()) return nodal(field, ports.target(field), false);
  return field.kind == Kind::data ? data_at(field, true) : "Absent";
}

std::string KernelPlan::nodal(const Field& field, const std::shared_ptr<Port>& port, bool is_source) {
  std::vector<FieldPlan>& fields = is_source ? sources : targets;
  const auto number = std::ranges::find(fields, port, &FieldPlan::port) - fields.begin();
  if (number == std::ssize(fields)) {
    const bool is_copied = copies > 1 && field.is_active();
    FieldPlan added{.port = port,
                    .components = is_copied ? 1 : port->space.components(),
                    .is_copied = is_copied,
                    .tables = tables_of(port->space.shared_nodes()->basis)};
    is_source ? add_source(std::move(added)) : add_target(std::move(added));
  }
  fields[number].has_gradient |= field.kind == Kind::gradient;
  return part_of(field.kind, fmt::format("{}{}", is_source ? "Source" : "Target", number));
}

std::string KernelPlan::data_at(const Field& field, bool is_written) {
  data.push_back({*field.points, is_written, bind()});
  return fmt::format("DataAt<{}, {}>", data.back().binding, field.points->components());
}

std::string KernelPlan::add_source(FieldPlan field) {
  field.binding = bind();
  sources.push_back(std::move(field));
  return fmt::format("Source{}", sources.size() - 1);
}

std::string KernelPlan::add_target(FieldPlan field) {
  field.binding = bind();
  if (field.access == kernel::Access::indexed && domain->runtime().options().reproducible) {
    field.access = kernel::Access::direct;
  }
  targets.push_back(std::move(field));
  return fmt::format("Target{}", targets.size() - 1);
}

int KernelPlan::bind() {
  if (bindings == kernel::max_bindings) {
    throw InputError("{} uses more than {} vectors and arrays of point data. Join some as components.", name, bindings);
  }
  return bindings++;
}

void KernelPlan::use_geometry() {
  if (geometry_binding) return;
  if (const int degree = domain->mesh()->geometry_degree(); degree == 1) {
    geometry_binding = bind();
  } else {
    add_source({.access = kernel::Access::direct,
                .components = domain->dimension(),
                .has_gradient = true,
                .tables = tables_of(Basis::lobatto(degree))});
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

std::array<BasisTable, 3> KernelPlan::tables_of(const Basis& basis) const {
  const auto rule = rules();
  std::array<BasisTable, 3> tables;
  for (int d = 0; d < 3; ++d)
    tables[d] = d < domain->dimension() ? basis.at(rule[d].points) : BasisTable{1, 1, {1}, {0}};
  return tables;
}

bool KernelPlan::has_gradients() const {
  const auto is_gradient = [](const std::string& type) { return type.find("GradientOf") != std::string::npos; };
  return std::ranges::any_of(inputs, is_gradient) || std::ranges::any_of(results, is_gradient);
}

Size KernelPlan::points_per_item() const {
  return power(quadrature.size(), domain->dimension() - (domain->has_faces() ? 1 : 0));
}

double KernelPlan::points_to_compile_for() const {
  return domain->runtime().options().compile_for_scale * domain->global_items() * points_per_item();
}

}  // namespace kiln::internal
