#include "kiln/operator/terms/kept_state.hpp"

#include "kiln/operator/codegen/kernel_source.hpp"

namespace kiln::internal {
namespace {

KernelPlan keeping_plan(const Linearization& at) {
  const Term& term = at.term;
  KernelPlan plan{.name = "The state of " + term.function.name(),
                  .domain = term.domain,
                  .quadrature = term.quadrature,
                  .function = function::Keeper{}};
  plan.tangent_binding = plan.bind();
  plan.inputs = {argument::TangentOutput{*plan.tangent_binding}};
  Ports ports;
  for (const Field& input : term.inputs) {
    if (input.is_active()) plan.inputs.emplace_back(std::get<argument::Nodal>(at.state_of(input, plan, ports, false)));
  }
  return plan;
}

}  // namespace

KeptState::KeptState(const Linearization& at, const KernelPlan& reader, int interleave)
    : u_(at.state.value().vector),
      keeper_(keeping_plan(at)),
      numbers_(StoredTangent::allocate(reader, {.numbers = reader.tangent_numbers}, reader.precision, interleave)) {
  numbers_.bind_to(keeper_, keeper_.plan().tangent_binding.value());
  refresh();
}

Source KeptState::source(const Linearization& at, const Target& target) {
  const KernelPlan plan = keeping_plan(at);
  return kernel_source(plan, likeliest_schedule(plan, target));
}

void KeptState::refresh() {
  if (version_ == u_->version()) return;
  const auto timed = u_->runtime().time("tangent");
  sweep(keeper_);
  version_ = u_->version();
}

}  // namespace kiln::internal
