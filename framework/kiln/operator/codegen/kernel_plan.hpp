#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/operator/launch/port.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln::internal {

/// One kernel::Field of a plan.
struct FieldPlan {
  /// Null for the coordinates of curved elements, and where the caller binds the values.
  std::shared_ptr<Port> port;
  kernel::Access access = kernel::Access::indexed;
  int components = 1;
  bool is_copied = false, has_gradient = false;
  std::array<BasisTable, 3> tables;  ///< Along x, y and z.
  int binding = 0;
};

/// What an element kernel computes, apart from how its work is spread over threads: the host's side of the Plan of
/// kernel/element/element_kernel.hpp. Inputs, results and the function are types of namespace kiln::kernel, as text.
struct KernelPlan {
  std::string name;
  std::shared_ptr<Domain> domain;
  Quadrature quadrature;
  Precision precision = Precision::full;
  int copies = 1;
  /// A kernel that solvers call again and again is worth the compiler's full effort sooner.
  bool is_hot = true;
  /// Whether the function is short enough to unroll along a line.
  bool is_light = true;

  std::optional<QFunction> qfunction;
  std::string function;
  std::vector<std::string> inputs, results;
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
  int bindings = 0;

  /// The type for a field as an argument or a result. It adds what the kernel then needs.
  std::string argument(const Field& field, Ports& ports);
  std::string result(const Field& field, Ports& ports);

  /// Adds a field, and returns its type.
  std::string add_source(FieldPlan field);
  std::string add_target(FieldPlan field);
  /// Reserves an entry of the kernel's bindings.
  int bind();

  std::array<BasisTable, 3> tables_of(const Basis& basis) const;
  /// The rule along x, y and z.
  std::array<Quadrature, 3> rules() const;
  Size points_per_item() const;
  /// On all ranks, of the mesh that the kernel is compiled for.
  double points_to_compile_for() const;
  bool has_gradients() const;
  bool has_curved_geometry() const { return geometry_binding && domain->mesh()->geometry_degree() > 1; }

 private:
  std::string nodal(const Field& field, const std::shared_ptr<Port>& port, bool is_source);
  std::string data_at(const Field& field, bool is_written);
  void use_geometry();
};

/// "ValueOf<field>" or "GradientOf<field>"
std::string part_of(Field::Kind kind, const std::string& field);

}  // namespace kiln::internal
