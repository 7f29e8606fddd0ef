#include "kiln/operator/codegen/type_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace kiln::internal {
namespace {

using namespace argument;

std::string name_of(Part part, const std::string& field) {
  return fmt::format("{}<{}>", part == Part::gradient ? "GradientOf" : "ValueOf", field);
}

std::string name_of(const Nodal& nodal) { return name_of(nodal.part, type_name(nodal.role, nodal.field)); }

std::string shape_of(const Zeros& zeros) { return name_of(zeros.part, fmt::format("Blank<{}>", zeros.components)); }

std::string name_of(const Zeros& zeros) { return fmt::format("ZerosLike<{}>", shape_of(zeros)); }

std::string name_of(const Kept& kept) {
  return fmt::format("KeptAt<TangentAt<{}, Scalar, {}>, {}, {}>", kept.binding, kept.numbers, kept.first,
                     shape_of(kept.shape));
}

std::string name_of(const State& state) {
  return std::visit([](const auto& alternative) { return name_of(alternative); }, state);
}

std::string name_of(const BuiltIn& built_in) {
  using Kind = Field::Kind;
  static const std::map<Kind, const char*> names{{Kind::weight, "WeightAt"},
                                                 {Kind::time, "TimeAt"},
                                                 {Kind::clock, "ClockAt"},
                                                 {Kind::absent, "Absent"},
                                                 {Kind::coordinates, "CoordinatesAt"},
                                                 {Kind::jacobian, "JacobianAt"},
                                                 {Kind::measure, "MeasureAt"},
                                                 {Kind::normal, "NormalAt"},
                                                 {Kind::placement, "PlacementAt"}};
  return names.at(built_in.kind);
}

std::string name_of(const Data& data) { return fmt::format("DataAt<{}, {}>", data.binding, data.components); }

std::string name_of(const Varied& varied) {
  return fmt::format("Varied<{}, {}>", name_of(varied.state), name_of(varied.direction));
}

std::string name_of(const Seeded& seeded) {
  return fmt::format("ColumnsOf<{}, {}>", name_of(seeded.state), seeded.first_column);
}

std::string name_of(const argument::Tangent& tangent) {
  if (tangent.numbers == 0) return fmt::format("TangentAt<{}, double>", tangent.binding);
  return fmt::format("TangentAt<{}, Scalar, {}>", tangent.binding, tangent.numbers);
}

std::string name_of(const TangentOutput& output) { return fmt::format("TangentOutputAt<{}>", output.binding); }
std::string name_of(const Fingerprint& sums) { return fmt::format("FingerprintAt<{}>", sums.binding); }
std::string name_of(const Integers& integers) { return fmt::format("IntegersAt<{}>", integers.binding); }

std::string name_of(const function::Identity& /*identity*/) { return "PassOn"; }
std::string name_of(const function::Keeper& /*keeper*/) { return "Keeper"; }
std::string name_of(const function::Diagonal& /*diagonal*/) { return "DiagonalTerms"; }

std::string name_of(const function::Physics& physics) {
  if (const auto& back = physics.pullback) {
    function::Physics forward = physics;
    forward.pullback.reset();
    return fmt::format("Pullback<{}, {}, {}, {}>", name_of(forward), back->weights, back->columns,
                       fmt::join(back->first_columns, ", "));
  }
  if (physics.adaptor == Adaptor::none) return "Branching<KilnFunction>";
  if (physics.adaptor == Adaptor::next_state) return "Branching<NextState<KilnFunction, Names>>";
  if (physics.has_names && physics.adaptor == Adaptor::weak_form)
    return fmt::format("Branching<NamedForm<KilnFunction, Names, {}>>", physics.is_negated ? -1 : 1);
  if (physics.has_names)
    return fmt::format("Branching<NamedSampled<KilnFunction, Names, {}>>", physics.adaptor == Adaptor::integrand);
  if (physics.adaptor == Adaptor::weak_form)
    return fmt::format("Branching<WeakForm<KilnFunction, {}>>", physics.repeats);
  return fmt::format("Branching<Sampled<KilnFunction, {}>>", physics.adaptor == Adaptor::integrand);
}

std::string name_of(const function::Derivative& derivative) {
  return fmt::format("Slopes<{}>", name_of(derivative.physics));
}

std::string name_of(const function::TangentBuilder& builder) {
  return fmt::format("TangentBuilder<{}, {}, {}, {}>", name_of(builder.physics), builder.rows, builder.columns,
                     fmt::join(builder.first_rows, ", "));
}

std::string name_of(const function::TangentProduct& product) {
  return fmt::format("TangentProduct<Results, {}>", fmt::join(product.places, ","));
}

const auto name_of_any = [](const auto& alternative) { return name_of(alternative); };

}  // namespace

std::string type_name(Role role, std::size_t field) {
  return fmt::format("{}{}", role == Role::source ? "Source" : "Target", field);
}

std::string type_name(const std::vector<Argument>& arguments) {
  std::vector<std::string> names(arguments.size());
  std::ranges::transform(arguments, names.begin(), [](const Argument& each) { return std::visit(name_of_any, each); });
  return fmt::format("List<{}>", fmt::join(names, ", "));
}

std::string type_name(const PlanFunction& function) { return std::visit(name_of_any, function); }

}  // namespace kiln::internal
