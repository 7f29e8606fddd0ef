#include "kiln/operator/interpolation.hpp"

#include "kiln/operator/launch/element_kernel.hpp"

namespace kiln {

using internal::FieldPlan;
using internal::Precision;
using internal::argument::Nodal;
using internal::argument::Part;
using internal::argument::Role;

struct Interpolation::State {
  struct Way {
    internal::Ports ports;
    std::vector<internal::ElementKernel> kernels;
  };

  Space from, to;
  std::array<std::optional<Way>, 4> ways;  ///< By precision, and whether transposed.

  /// The points are the nodes of `to`. Each is done by the element that owns it, so that side needs no halo and no sum.
  internal::KernelPlan plan_for(const std::shared_ptr<internal::Domain>& domain, Precision precision,
                                bool is_transposed, internal::Ports& ports) const {
    internal::KernelPlan plan{.name = "Interpolation",
                              .domain = domain,
                              .quadrature = Quadrature::lobatto(to.degree() + 1),
                              .precision = precision,
                              .copies = from.components(),
                              .function = internal::function::Identity{}};
    const auto field = [&](const std::shared_ptr<internal::Port>& port, bool is_at_points) {
      return FieldPlan{.port = port,
                       .access = is_at_points ? kernel::Access::owned : kernel::Access::indexed,
                       .is_copied = true,
                       .tables = plan.tables_of(domain->element(port->space))};
    };
    const int source =
        plan.add(Role::source, field(ports.source(Field::value(is_transposed ? to : from)), is_transposed));
    const int target =
        plan.add(Role::target, field(ports.target(Field::value(is_transposed ? from : to)), !is_transposed));
    plan.inputs = {Nodal{Role::source, source, Part::value}};
    plan.results = {Nodal{Role::target, target, Part::value}};
    return plan;
  }

  std::vector<internal::KernelPlan> plans_for(Precision precision, bool is_transposed, internal::Ports& ports) const {
    std::vector<internal::KernelPlan> plans;
    for (const auto& domain : internal::Domain::blocks_of(from, "all", "")) {
      plans.push_back(plan_for(domain, precision, is_transposed, ports));
    }
    return plans;
  }

  template <class T>
  void apply_add(const BasicVector<T>& x, BasicVector<T>& y, bool is_transposed) {
    std::optional<Way>& way = ways[2 * static_cast<int>(internal::precision_of<T>) + (is_transposed ? 1 : 0)];
    if (!way) {
      internal::Ports ports(internal::precision_of<T>);
      const auto plans = plans_for(internal::precision_of<T>, is_transposed, ports);
      way.emplace(Way{ports, std::vector<internal::ElementKernel>(plans.begin(), plans.end())});
    }
    way->ports.connect_agreed(x, y);
    sweep(way->kernels);
  }
};

Interpolation::Interpolation(const Space& from, const Space& to) : state_(std::make_shared<State>(from, to)) {
  if (from.has_fields() || to.has_fields()) throw InputError("An interpolation takes one field at a time.");
  if (from.components() != to.components() || from.turns() != to.turns() || &from.mesh().data() != &to.mesh().data()) {
    throw InputError("An interpolation needs two spaces with the same mesh and components, both vectors or neither.");
  }
}

std::vector<Source> Interpolation::float_sources() const {
  std::vector<Source> sources;
  for (const bool is_transposed : {false, true}) {
    internal::Ports ports(Precision::single);
    for (const auto& plan : state_->plans_for(Precision::single, is_transposed, ports))
      sources.push_back(likeliest_source(plan));
  }
  return sources;
}

void Interpolation::apply_add(const Vector& x, Vector& y) const { state_->apply_add(x, y, false); }
void Interpolation::apply_add(const FloatVector& x, FloatVector& y) const { state_->apply_add(x, y, false); }
void Interpolation::apply_transpose_add(const Vector& x, Vector& y) const { state_->apply_add(x, y, true); }
void Interpolation::apply_transpose_add(const FloatVector& x, FloatVector& y) const { state_->apply_add(x, y, true); }

}  // namespace kiln
