// The part of QFunction that makes one function of another.
#include <algorithm>

#include "kiln/operator/parameter.hpp"
#include "kiln/operator/terms/qfunction_state.hpp"

namespace kiln {
namespace {

// Among the numbers of all fields.
Size place_of(const Parameter& parameter) {
  const Context& context = parameter.function->context();
  const Size length = std::ssize(context.get(parameter.name));
  Size place = 0;
  auto field = context.fields().begin();
  for (; field->name != parameter.name; ++field) place += std::max(field->length, 1);
  if (field->type != kernel::FieldType::real) {
    throw InputError("A derivative needs a double, which '{}' of {} is not.", field->name, parameter.function->name());
  }
  if (parameter.entry < 0 || parameter.entry >= length) {
    throw InputError("'{}' has {} numbers, and so no entry {}.", field->name, length, parameter.entry);
  }
  return place + parameter.entry;
}

}  // namespace

bool QFunction::depends_on(const Parameter& parameter) const {
  if (!parameter.function) return std::ranges::count(state_->attached.parameters, parameter.name) > 0;
  return parameter.function->state_ == state_ || parameter.function->state_ == state_->origin;
}

QFunction QFunction::wrapped(const std::string& wrapper, std::optional<double> chosen) const {
  std::vector<double> values;
  for (const Context::Field& field : context().fields()) {
    std::ranges::copy(context().get(field.name), std::back_inserter(values));
  }
  const Device& device = runtime().device();
  State copy{runtime(), name(), state_->declaration, promises(), Context(device, name(), context().fields(), values)};
  copy.attached = state_->attached;
  if (state_->tables_offset) copy.tables_offset = copy.context.append(device, copy.attached.tables);
  const std::string offset = chosen ? fmt::format(", {}", copy.context.append(device, std::array{*chosen})) : "";
  copy.type = fmt::format("kiln::kernel::{}<{}{}>", wrapper, state_->type, offset);
  copy.origin = state_->origin ? state_->origin : state_;
  return QFunction(std::make_shared<State>(std::move(copy)));
}

QFunction QFunction::squared() const { return wrapped("Squared", {}); }

QFunction QFunction::derivative(const Parameter& parameter) const {
  if (parameter.function && depends_on(parameter)) return wrapped("ByField", place_of(parameter));
  const std::vector<std::string>& names = state_->attached.parameters;
  const Size number = depends_on(parameter) ? std::ranges::find(names, parameter.name) - names.begin() : -1;
  QFunction slope = wrapped("ByParameter", number);
  slope.state_->declaration.defines["KILN_BY_PARAMETER"] = "1";
  return slope;
}

}  // namespace kiln
