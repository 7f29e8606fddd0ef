#include <algorithm>
#include <functional>

#include "kiln/operator/assembly/assembly.hpp"

namespace kiln::internal {
namespace {

using argument::Part;
using argument::Role;

enum : int { tangent_binding, places_binding, diagonal_bindings };

std::vector<double> product(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> result(a.size());
  std::ranges::transform(a, b, result.begin(), std::multiplies());
  return result;
}

/// The three fields of kernel::DiagonalTerms.
KernelPlan diagonal_plan(const Term& term, const std::shared_ptr<Port>& port) {
  KernelPlan plan{.name = "The diagonal of " + term.function.name(),
                  .domain = term.domain,
                  .quadrature = term.quadrature,
                  .is_hot = false,
                  .function = function::Diagonal{},
                  .inputs = {argument::Tangent{tangent_binding}, argument::Integers{places_binding}},
                  .bindings = diagonal_bindings};
  plan.effort = static_cast<int>(power(1 + term.domain->dimension(), 2));
  using Factor = std::vector<double> BasisTable::*;
  constexpr Factor b = &BasisTable::values, d = &BasisTable::derivatives;
  const auto add_field = [&](Factor in_values, Factor first, Factor second) {
    FieldPlan field{.port = port, .has_gradient = true, .tables = plan.tables_of(port->space.shared_nodes()->basis)};
    for (BasisTable& table : std::span(field.tables).first(term.domain->dimension())) {
      table = {table.points, table.functions, product(table.values, table.*in_values),
               product(table.*first, table.*second)};
    }
    return plan.add(Role::target, field);
  };
  const int own = add_field(b, d, d), with_value = add_field(b, b, d), mixed = add_field(d, b, b);
  const auto value = [](int field) { return argument::Nodal{Role::target, field, Part::value}; };
  const auto gradient = [](int field) { return argument::Nodal{Role::target, field, Part::gradient}; };
  plan.results = {value(own), gradient(own), gradient(with_value), value(mixed), gradient(mixed)};
  return plan;
}

}  // namespace

DiagonalAssembler::DiagonalAssembler(const Term& term)
    : space_(*term.input_space()),
      rows_(term, term.outputs),
      columns_(term, term.inputs),
      is_separable_(term.is_separable()),
      port_(new Port{space_.one_component()}),
      kernel_(diagonal_plan(term, port_)),
      places_(space_.runtime().device(), power(1 + space_.dimension(), 2), "diagonal pattern") {}

Source DiagonalAssembler::source(const Term& term) {
  return likeliest_source(diagonal_plan(term, std::make_shared<Port>(term.input_space()->one_component())));
}

void DiagonalAssembler::add(const StoredTangent& tangent, bool whole_blocks, Vector& result) {
  const int components = space_.components(), parts = 1 + space_.dimension();
  for (int pair = 0; pair < components * components; ++pair) {
    const int row = pair % components, column = pair / components;
    if (row != column && (!whole_blocks || is_separable_)) continue;
    const std::span<int> places = places_.write();
    for (int entry = 0; entry < parts * parts; ++entry) {
      const auto r = rows_.find(is_separable_ ? 0 : row, entry / parts);
      const auto c = columns_.find(is_separable_ ? 0 : column, entry % parts);
      places[entry] = r && c ? tangent.pattern.places[*r * columns_.size + *c] : -1;
    }
    tangent.bind_to(kernel_, tangent_binding);
    kernel_.bind(places_binding, places_.read(Side::device).data());
    port_->values = result.modify(Side::device).data() + (whole_blocks ? column * space_.size() : 0) +
                    row * space_.shared_nodes()->component_stride;
    sweep(kernel_);
  }
}

}  // namespace kiln::internal
