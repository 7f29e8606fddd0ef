#include "kiln/operator/terms/tangent.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::internal {
namespace {

/// The builders of a runtime take turns with it.
struct FingerprintParts {
  explicit FingerprintParts(const Runtime& runtime)
      : sums(runtime.device(), kernel::fingerprint_parts, "fingerprint") {}
  Array<std::uint64_t> sums;
};

argument::Zeros zeros_like(const Field& field, bool on_scalars) {
  return {on_scalars ? 1 : field.space->components(), part_of(field)};
}

bool is_alike(const TangentSide& rows, const TangentSide& columns) {
  return std::ranges::equal(rows.blocks, columns.blocks, [](const auto& row, const auto& column) {
    return row.field.kind == column.field.kind && row.field.space == column.field.space &&
           row.field.name == column.field.name;
  });
}

template <class Visit>
void visit_block(const TangentSide::Block& rows, const TangentSide::Block& columns, const Visit& visit) {
  for (int r = rows.first; r < rows.first + rows.size; ++r) {
    for (int c = columns.first; c < columns.first + columns.size; ++c) visit(r, c);
  }
}

}  // namespace

TangentSide::TangentSide(const Term& term, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (!field.is_active()) continue;
    // A separable term has the tangent of one component.
    const int components = term.is_separable() ? 1 : field.space->components();
    blocks.push_back({field, size, components * (field.kind == Field::Kind::gradient ? field.space->dimension() : 1)});
    size += blocks.back().size;
  }
}

std::optional<int> TangentSide::find(int component, int part) const {
  return blocks.empty() ? std::nullopt : find(blocks.front().field.name, component, part);
}

std::optional<int> TangentSide::find(const std::string& field, int component, int part) const {
  for (const Block& block : blocks) {
    if (block.field.name != field || (block.field.kind == Field::Kind::gradient) != (part > 0)) continue;
    return block.first + (part > 0 ? component * block.field.space->dimension() + part - 1 : component);
  }
  return {};
}

argument::State Linearization::state_of(const Field& active, KernelPlan& plan, Ports& ports, bool on_scalars) const {
  if (term.is_linear()) return zeros_like(active, on_scalars);
  Field value{.kind = active.kind, .space = state->space, .vector = state->vector};
  if (state->space->has_fields()) {
    value.space = state->space->field(active.name);
    value.name = active.name;
    value.whole = state->space;
  }
  return plan.nodal(value, ports, argument::Role::source);
}

Argument Linearization::passive(const Field& input, KernelPlan& plan, Ports& ports, bool on_scalars) const {
  if (input.is_frozen) {
    return std::visit([](const auto& value) { return Argument(value); }, state_of(input, plan, ports, on_scalars));
  }
  // The history of a linear term only adds a constant.
  if (term.is_linear() && term.is_history(input)) return zeros_like(input, on_scalars);
  return plan.input(input, ports);
}

TangentBuilder::TangentBuilder(const Linearization& at)
    : rows_(at.term, at.term.outputs), columns_(at.term, at.term.inputs), plan_(plan_for(at)) {
  const Device& device = at.term.function.runtime().device();
  const Size entries = Size{rows_.size} * columns_.size;
  places_ = {device, entries, "tangent pattern"};
  flags_ = {device, entries + 1, "tangent survey"};
}

KernelPlan TangentBuilder::plan_for(const Linearization& at) {
  const Term& term = at.term;
  const bool on_scalars = term.is_separable();
  std::vector<int> first_rows;
  first_rows.reserve(term.outputs.size());
  auto row = rows_.blocks.begin(), column = columns_.blocks.begin();
  for (const Field& output : term.outputs) first_rows.push_back(output.is_active() ? row++->first : -1);
  KernelPlan plan =
      term.blank_plan(function::TangentBuilder{term.physics(on_scalars), rows_.size, columns_.size, first_rows});
  plan.name = "The tangent of " + plan.name;
  plan.is_light = false;
  plan.is_hot = !term.is_linear();
  plan.effort = rows_.size * columns_.size;

  output_binding_ = plan.bind();
  places_binding_ = plan.bind();
  flags_binding_ = plan.bind();
  plan.inputs = {argument::TangentOutput{output_binding_}, argument::Integers{places_binding_},
                 argument::Integers{flags_binding_}, argument::BuiltIn{}};
  const std::size_t fingerprint = plan.inputs.size() - 1;
  for (const Field& input : term.inputs) {
    plan.inputs.push_back(input.is_active()
                              ? argument::Seeded{at.state_of(input, plan, ports_, on_scalars), column++->first}
                              : at.passive(input, plan, ports_, on_scalars));
  }
  // A nonlinear term's tangent changes with nearly every new input, so there it would not pay to look.
  if (term.is_linear() && plan.bindings < kernel::max_bindings) {
    plan.inputs[fingerprint] = argument::Fingerprint{fingerprint_binding_.emplace(plan.bind())};
  }
  return plan;
}

StoredTangent StoredTangent::allocate(const KernelPlan& plan, const TangentPattern& pattern, Precision precision,
                                      int interleave) {
  const Runtime& runtime = plan.domain->runtime();
  const Size bytes = plan.domain->padded_items() * plan.points_per_item() * pattern.numbers * bytes_of(precision);
  StoredTangent tangent{precision, interleave, pattern};
  runtime.communicator().agree([&] { tangent.values = runtime.device().allocate(bytes, "stored tangent"); });
  return tangent;
}

StoredTangent TangentBuilder::nowhere() const {
  return {Precision::full, Target::of(plan_.domain->runtime().device()).lanes, {std::vector<int>(places_.size(), -1)}};
}

TangentSurvey TangentBuilder::survey(const Clock& clock) { return fill(nowhere(), clock); }

TangentPattern TangentBuilder::guess_pattern(const Clock& clock) {
  const auto sample = [&] {
    kernel_->prepare(clock);
    const Index count = std::min(plan_.domain->interior().count, Domain::batch);
    if (count > 0) kernel_->launch({0, count});
  };
  return run(nowhere(), sample).pattern;
}

TangentSurvey TangentBuilder::fill(const StoredTangent& tangent, const Clock& clock) {
  return run(tangent, [&] { sweep(*kernel_, clock); });
}

TangentSurvey TangentBuilder::run(const StoredTangent& tangent, const std::function<void()>& launch) {
  const Runtime& runtime = plan_.domain->runtime();
  if (!kernel_) kernel_.emplace(plan_);
  const auto timed = runtime.time("tangent");
  places_.assign(tangent.pattern.places);
  flags_.zero();
  tangent.bind_to(*kernel_, output_binding_);
  kernel_->bind(places_binding_, places_.read(Side::device).data());
  kernel_->bind(flags_binding_, flags_.modify(Side::device).data());
  Array<std::uint64_t>& parts = runtime.attached<FingerprintParts>().sums;
  if (fingerprint_binding_) {
    parts.zero();
    kernel_->bind(*fingerprint_binding_, parts.modify(Side::device).data());
  }
  launch();

  const std::span<int> flags = flags_.modify();
  runtime.communicator().reduce(flags, MPI_MAX);
  TangentSurvey survey{pattern_of(flags)};
  if (fingerprint_binding_) survey.fingerprint = std::reduce(parts.read().begin(), parts.read().end());
  return survey;
}

TangentPattern TangentBuilder::pattern_of(std::span<const int> flags) const {
  TangentPattern pattern{std::vector<int>(places_.size(), -1)};
  pattern.is_symmetric = is_alike(rows_, columns_) && flags.back() == 0;
  const int width = columns_.size;
  for (const auto& rows : rows_.blocks) {
    for (const auto& columns : columns_.blocks) {
      bool is_zero = true;
      visit_block(rows, columns, [&](int r, int c) {
        if (flags[r * width + c] != 0 || (pattern.is_symmetric && flags[c * width + r] != 0)) is_zero = false;
      });
      if (is_zero) continue;
      visit_block(rows, columns, [&](int r, int c) {
        pattern.places[r * width + c] =
            pattern.is_symmetric && c < r ? pattern.places[c * width + r] : pattern.numbers++;
      });
    }
  }
  return pattern;
}

}  // namespace kiln::internal
