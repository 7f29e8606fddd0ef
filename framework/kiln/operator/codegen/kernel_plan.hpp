#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/basis/elements/cell_rules.hpp"
#include "kiln/operator/codegen/plan_types.hpp"
#include "kiln/operator/launch/port.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln::internal {

/// A field's shape functions at a plan's points.
struct FieldTables {
  std::array<BasisTable, 3> lines;  ///< On a product cell: along x, y and z.
  CellTable dense;                  ///< On any other.
  int degree = 0;                   ///< Of the element.
};

/// One kernel::NodalField or kernel::DenseField of a plan.
struct FieldPlan {
  /// Null for the coordinates of curved elements, and where the caller binds the values.
  std::shared_ptr<Port> port;
  kernel::Access access = kernel::Access::indexed;
  int components = 1;
  bool is_copied = false, has_gradient = false;
  FieldTables tables;
  int binding = 0;
};

/// What an element kernel computes, apart from how its work is spread over threads: the host's side of the Plan of
/// kernel/element/element_kernel.hpp.
struct KernelPlan {
  std::string name;
  std::shared_ptr<Domain> domain;
  Quadrature quadrature;
  Precision precision = Precision::full;
  int copies = 1;
  /// A kernel that solvers call again and again is worth the compiler's full effort sooner.
  bool is_hot = true;
  /// Of one that is not hot: about how many applies' work a set-up asks of it.
  int effort = 1;
  /// Whether the function is short enough to unroll along a line.
  bool is_light = true;
  /// Whether the rule's weight is only a factor of all results, which all go to nodes.
  bool only_integrates = false;
  /// Whether its one result may be all of y = A x, so that it could zero y itself.
  bool sets_result = false;

  std::optional<QFunction> qfunction;
  /// See declare_names. Empty without named fields.
  std::string names;
  PlanFunction function;
  std::vector<Argument> inputs, results;
  std::vector<FieldPlan> sources, targets;

  struct Data {
    PointData points;
    bool is_written;
    int binding;
  };
  std::vector<Data> data;
  std::optional<int> geometry_binding;
  /// A stored tangent, which the caller binds.
  std::optional<int> tangent_binding;
  int tangent_numbers = 0;
  /// Whether that holds no tangent, but the arguments at which to work it out.
  bool keeps_state = false;
  int bindings = 0;

  /// A field as an argument or a result. These add the sources, targets and bindings that the kernel then needs.
  Argument input(const Field& field, Ports& ports);
  Argument result(const Field& field, Ports& ports);
  /// The same for a value or gradient.
  argument::Nodal nodal(const Field& field, Ports& ports, argument::Role role);

  /// Adds the inputs that are attached to the QFunction, which must be the first sources.
  void add_attached_inputs();
  /// Adds a source or a target, and returns its number among them.
  int add(argument::Role role, FieldPlan field);
  /// Reserves an entry of the kernel's bindings.
  int bind();

  FieldTables tables_of(const Element& element) const;
  bool is_product() const { return domain->cell().is_product; }
  /// On a product cell, the rule along x, y and z.
  std::array<Quadrature, 3> rules() const;
  /// On any other.
  CellRule dense_rule() const { return cell_rule(domain->cell(), domain->item_kind(), quadrature); }
  Size points_per_item() const { return point_count(domain->cell(), domain->item_kind(), quadrature); }
  /// On all ranks.
  Size points() const { return domain->global_items() * points_per_item(); }
  bool has_gradients() const;
  bool has_nodal_geometry() const { return geometry_binding && domain->has_nodal_geometry(); }
  bool has_affine_geometry() const { return geometry_binding && !has_nodal_geometry() && !is_product(); }

 private:
  argument::Data data_at(const Field& field, bool is_written);
  void use_geometry();
};

inline argument::Part part_of(const Field& field) {
  return field.kind == Field::Kind::gradient ? argument::Part::gradient : argument::Part::value;
}

}  // namespace kiln::internal
