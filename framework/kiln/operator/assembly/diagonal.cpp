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

enum class Pairing { own, with_value, mixed };

/// The tables of one of the fields of kernel::DiagonalTerms, from those of the element.
void multiply_lines(Pairing pairing, std::span<BasisTable> lines) {
  for (BasisTable& table : lines) {
    const std::vector<double>&b = table.values, &d = table.derivatives;
    table = {table.points, table.functions, product(b, pairing == Pairing::mixed ? d : b),
             product(pairing == Pairing::own ? d : b, pairing == Pairing::mixed ? b : d)};
  }
}

/// The same products, written out.
void multiply_dense(Pairing pairing, CellTable& table) {
  const auto factors = [&](int part) -> std::pair<int, int> {
    if (pairing != Pairing::mixed) return {pairing == Pairing::own ? part : 0, part};
    // In 2D the value carries the one pair of derivatives, and in 3D each derivative carries the other two.
    return table.parts == 3 ? std::pair(1, 2) : std::pair(part % 3 + 1, (part + 1) % 3 + 1);
  };
  const CellTable own = table;
  for (int p = 0; p < table.points; ++p) {
    for (int part = 0; part < table.parts; ++part) {
      const auto [a, b] = factors(part);
      for (int n = 0; n < table.functions; ++n)
        table.entries[table.place(p, part, n)] = own.at(p, a, n) * own.at(p, b, n);
    }
  }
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
  const FieldTables tables = plan.tables_of(term.domain->element(port->space));
  const auto add_field = [&](Pairing pairing) {
    FieldPlan field{.port = port, .has_gradient = true, .tables = tables};
    plan.is_product() ? multiply_lines(pairing, std::span(field.tables.lines).first(term.domain->dimension()))
                      : multiply_dense(pairing, field.tables.dense);
    return plan.add(Role::target, field);
  };
  const int own = add_field(Pairing::own), with_value = add_field(Pairing::with_value),
            mixed = add_field(Pairing::mixed);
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
