#include "kiln/operator/terms/linear_plans.hpp"

#include <algorithm>

namespace kiln::internal {
namespace {

/// A number that the kernel reads or writes: the tangent's row or column for it, and its component if the tangent is
/// that of one component.
struct Number {
  int line, repeat;
};

/// Lists the side's fields that have any entry, through add(field), and returns their numbers.
template <class HasEntry, class Add>
std::vector<Number> numbers_in_use(const TangentSide& side, int repeats, const HasEntry& has_entry, const Add& add) {
  std::vector<Number> numbers;
  for (const TangentSide::Block& block : side.blocks) {
    if (!has_entry(block.first)) continue;
    add(block.field);
    for (int n = 0; n < repeats * block.size; ++n) numbers.push_back({block.first + n % block.size, n / block.size});
  }
  return numbers;
}

/// A plan that calls the QFunction on dual numbers. state_of(input, plan) gives the value of each active input.
KernelPlan dual_plan(const Linearization& at, Ports& ports, Precision precision, int copies, const auto& state_of) {
  const Term& term = at.term;
  KernelPlan plan = term.blank_plan(function::Derivative{term.physics(copies > 1)});
  plan.precision = precision;
  plan.copies = copies;
  plan.only_integrates = term.only_integrates();
  plan.sets_result = precision == Precision::full;
  // All that the QFunction reads comes before the vector that it is differentiated along.
  for (const Field& input : term.inputs) {
    plan.inputs.push_back(input.is_active() ? argument::Varied{state_of(input, plan)}
                                            : at.passive(input, plan, ports, copies > 1));
  }
  for (std::size_t i = 0; i < term.inputs.size(); ++i) {
    if (auto* varied = std::get_if<argument::Varied>(&plan.inputs[i])) {
      varied->direction = plan.nodal(term.inputs[i], ports, argument::Role::source);
    }
  }
  for (const Field& output : term.outputs) {
    plan.results.push_back(output.is_active() ? plan.result(output, ports) : argument::BuiltIn{});
  }
  return plan;
}

}  // namespace

KernelPlan recomputing_plan(const Linearization& at, Ports& ports, Precision precision, int copies) {
  return dual_plan(at, ports, precision, copies,
                   [&](const Field& input, KernelPlan& plan) { return at.state_of(input, plan, ports, copies > 1); });
}

KernelPlan kept_state_plan(const Linearization& at, Ports& ports, Precision precision) {
  const TangentSide columns(at.term, at.term.inputs);
  auto block = columns.blocks.begin();
  return dual_plan(at, ports, precision, 1, [&](const Field& input, KernelPlan& plan) -> argument::State {
    if (!plan.tangent_binding) plan.tangent_binding = plan.bind();
    plan.tangent_numbers = columns.size;
    plan.keeps_state = true;
    return argument::Kept{
        *plan.tangent_binding, columns.size, block++->first, {input.space->components(), part_of(input)}};
  });
}

KernelPlan stored_plan(const Term& term, const TangentPattern& pattern, Ports& ports, Precision precision, int copies) {
  KernelPlan plan{.name = term.function.name(),
                  .domain = term.domain,
                  .quadrature = term.quadrature,
                  .precision = precision,
                  .copies = copies,
                  .sets_result = precision == Precision::full,
                  .tangent_numbers = pattern.numbers};
  plan.tangent_binding = plan.bind();
  plan.inputs = {argument::Tangent{*plan.tangent_binding, pattern.numbers}};

  const TangentSide rows(term, term.outputs), columns(term, term.inputs);
  const auto place = [&](int r, int c) { return pattern.places[r * columns.size + c]; };
  const int repeats = term.is_separable() ? term.input_space()->components() / copies : 1;
  const auto used_rows = numbers_in_use(
      rows, repeats,
      [&](int r) {
        return std::ranges::any_of(columns.blocks, [&](const auto& block) { return place(r, block.first) >= 0; });
      },
      [&](const Field& field) { plan.results.push_back(plan.result(field, ports)); });
  const auto used_columns = numbers_in_use(
      columns, repeats,
      [&](int c) {
        return std::ranges::any_of(rows.blocks, [&](const auto& block) { return place(block.first, c) >= 0; });
      },
      [&](const Field& field) { plan.inputs.push_back(plan.input(field, ports)); });

  std::vector<int> places;
  for (const Number& row : used_rows) {
    for (const Number& column : used_columns) {
      places.push_back(row.repeat == column.repeat ? place(row.line, column.line) : -1);
    }
  }
  plan.function = function::TangentProduct{places};
  return plan;
}

}  // namespace kiln::internal
