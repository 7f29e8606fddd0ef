#include "kiln/operator/terms/tangent.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

// The builder's first bindings.
enum : int { room_binding, places_binding, flags_binding, builder_bindings };

bool is_alike(const TangentSide& rows, const TangentSide& columns) {
  return std::ranges::equal(rows.blocks, columns.blocks, [](const auto& row, const auto& column) {
    return row.field.kind == column.field.kind && row.field.space == column.field.space;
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
    components = term.is_separable() ? 1 : field.space->components();
    blocks.push_back({field, size, components * (field.kind == Field::Kind::gradient ? field.space->dimension() : 1)});
    size += blocks.back().size;
  }
}

std::optional<int> TangentSide::find(int component, int part) const {
  for (const Block& block : blocks) {
    if ((block.field.kind == Field::Kind::gradient) != (part > 0)) continue;
    return block.first + component * (block.size / components) + std::max(part - 1, 0);
  }
  return {};
}

std::vector<std::string> Linearization::arguments(KernelPlan& plan, Ports& ports, bool on_scalars) const {
  std::vector<std::string> types;
  for (const Field& input : term.inputs) {
    const bool is_history =
        term.adaptor == Term::Adaptor::weak_form && types.size() == Term::history_input && input.space;
    if (term.is_linear() && (input.is_active() || is_history)) {
      const std::string blank = fmt::format("Blank<{}>", on_scalars ? 1 : input.space->components());
      types.push_back(fmt::format("ZerosLike<{}>", part_of(input.kind, blank)));
    } else {
      types.push_back(plan.argument(input.is_active() ? Field{input.kind, state->space, state->vector} : input, ports));
    }
  }
  return types;
}

TangentBuilder::TangentBuilder(const Linearization& at)
    : rows_(at.term, at.term.outputs), columns_(at.term, at.term.inputs), kernel_(plan(at)) {
  const Device& device = at.term.function.runtime().device();
  const Size entries = Size{rows_.size} * columns_.size;
  layout_ = {device, sizeof(kernel::TangentLayout) / sizeof(int), "tangent layout"};
  places_ = {device, entries, "tangent pattern"};
  flags_ = {device, entries + 1, "tangent survey"};
}

KernelPlan TangentBuilder::plan(const Linearization& at) {
  const Term& term = at.term;
  KernelPlan plan = term.blank_plan(term.is_separable());
  plan.name = "The tangent of " + plan.name;
  plan.is_light = false;
  plan.is_hot = !term.is_linear();
  plan.bindings = builder_bindings;
  plan.inputs = {fmt::format("TangentRoomAt<{}>", +room_binding), fmt::format("TableAt<{}>", +places_binding),
                 fmt::format("TableAt<{}>", +flags_binding)};

  const std::vector<std::string> types = at.arguments(plan, ports_, term.is_separable());
  auto column = columns_.blocks.begin(), row = rows_.blocks.begin();
  for (std::size_t i = 0; i < types.size(); ++i) {
    plan.inputs.push_back(term.inputs[i].is_active() ? fmt::format("ColumnsOf<{}, {}>", types[i], column++->first)
                                                     : types[i]);
  }
  std::vector<std::string> first_rows(term.outputs.size());
  std::ranges::transform(term.outputs, first_rows.begin(),
                         [&](const Field& output) { return std::to_string(output.is_active() ? row++->first : -1); });
  plan.function =
      fmt::format("TangentBuilder<{}, {}, {}, {}>", plan.function, rows_.size, columns_.size, join(first_rows));
  return plan;
}

StoredTangent TangentBuilder::allocate(const TangentPattern& pattern, Precision precision, int interleave) const {
  const KernelPlan& plan = kernel_.plan();
  const Runtime& runtime = plan.domain->runtime();
  const Size bytes = plan.domain->padded_items() * plan.points_per_item() * pattern.numbers * bytes_of(precision);
  StoredTangent tangent{precision, interleave, pattern};
  runtime.communicator().agree([&] { tangent.values = runtime.device().allocate(bytes, "stored tangent"); });
  return tangent;
}

TangentPattern TangentBuilder::survey(const Clock& clock) {
  return fill({Precision::full, kernel_.schedule().interleave(), {std::vector<int>(places_.size(), -1)}}, clock);
}

TangentPattern TangentBuilder::fill(const StoredTangent& tangent, const Clock& clock) {
  const Runtime& runtime = kernel_.plan().domain->runtime();
  const auto timed = runtime.time("tangent");
  layout_.assign(
      std::array{tangent.pattern.numbers, tangent.interleave, tangent.precision == Precision::single ? 1 : 0});
  places_.assign(tangent.pattern.places);
  flags_.zero();
  kernel_.binding(room_binding) = {tangent.values.get(), layout_.read(Side::device).data()};
  kernel_.binding(places_binding).values = places_.modify(Side::device).data();
  kernel_.binding(flags_binding).values = flags_.modify(Side::device).data();
  sweep(kernel_, clock);
  const std::span<int> flags = flags_.modify();
  runtime.communicator().reduce(flags, MPI_MAX);
  return pattern_of(flags);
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
