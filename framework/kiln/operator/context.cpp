#include "kiln/operator/context.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

using kernel::FieldType;

template <class Body>
auto with_field_type(FieldType type, const Body& body) {
  if (type == FieldType::boolean) return body(bool{}, "bool");
  if (type == FieldType::integer) return body(int{}, "int");
  if (type == FieldType::single) return body(float{}, "float");
  return body(double{}, "double");
}

Size numbers_of(const Context::Field& field) { return std::max(field.length, 1); }

bool fits(FieldType type, double value) {
  if (type == FieldType::boolean) return value == 0 || value == 1;
  if (type == FieldType::integer)
    return value == std::trunc(value) && std::abs(value) <= std::numeric_limits<int>::max();
  return type == FieldType::real || !std::isfinite(value) || std::abs(value) <= std::numeric_limits<float>::max();
}

std::vector<std::byte> encoded(const Context::Field& field, std::span<const double> values) {
  std::vector<std::byte> bytes(numbers_of(field) * size_of(field.type));
  with_field_type(field.type, [&]<class T>(T, const char*) {
    for (Size i = 0; i < numbers_of(field); ++i) {
      const auto number = static_cast<T>(values[i]);
      std::memcpy(&bytes[i * sizeof(T)], &number, sizeof(T));
    }
  });
  return bytes;
}

}  // namespace

Context::Context(const Device& device, std::string owner, std::vector<Field> fields, std::span<const double> defaults)
    : owner_(std::move(owner)), fields_(std::move(fields)) {
  Size bytes = 0, alignment = 1;
  for (Field& field : fields_) {
    const Size size = size_of(field.type);
    field.offset = divide_up(bytes, size) * size;
    bytes = field.offset + size * numbers_of(field);
    alignment = std::max(alignment, size);
  }
  memory_ = Array<std::byte>(device, divide_up(bytes, alignment) * alignment, "context of " + owner_);
  const std::span<std::byte> memory = memory_.write();
  std::ranges::fill(memory, std::byte{});
  for (const Field& field : fields_) {
    std::ranges::copy(encoded(field, defaults), &memory[field.offset]);
    defaults = defaults.subspan(numbers_of(field));
  }
}

void Context::set(const std::string& name, std::span<const double> values) {
  const Field& field = fields_[find(name)];
  if (std::ssize(values) != numbers_of(field)) {
    throw InputError("The field '{}' takes {} numbers, not {}. {}", name, numbers_of(field), values.size(), listing());
  }
  for (const double value : values) {
    if (!fits(field.type, value)) throw InputError("The field '{}' cannot hold {}. {}", name, value, listing());
  }
  // Setting what is there already must not make tangents and preconditioners stale.
  const std::vector<std::byte> bytes = encoded(field, values);
  if (std::ranges::equal(bytes, memory_.read().subspan(field.offset, bytes.size()))) return;
  std::ranges::copy(bytes, &memory_.modify()[field.offset]);
}

std::vector<double> Context::get(const std::string& name) const {
  const Field& field = fields_[find(name)];
  std::vector<double> values(numbers_of(field));
  with_field_type(field.type, [&]<class T>(T number, const char*) {
    for (Size i = 0; i < numbers_of(field); ++i) {
      std::memcpy(&number, memory_.read().data() + field.offset + i * sizeof(T), sizeof(T));
      values[i] = number;
    }
  });
  return values;
}

void Context::bake(const std::string& name) {
  fields_[find(name)].is_baked = true;
  ++bakes_;
}

Size Context::append(const Device& device, std::span<const double> numbers) {
  constexpr Size alignment = alignof(double);
  const Size offset = divide_up(memory_.size(), alignment) * alignment;
  Array<std::byte> longer(device, offset + std::ssize(std::as_bytes(numbers)), "context of " + owner_);
  const std::span<std::byte> bytes = longer.write();
  std::ranges::fill(bytes, std::byte{});
  std::ranges::copy(memory_.read(), bytes.begin());
  std::ranges::copy(std::as_bytes(numbers), bytes.begin() + offset);
  memory_ = std::move(longer);
  return offset;
}

std::size_t Context::find(const std::string& name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  if (found != fields_.end()) return found - fields_.begin();
  if (fields_.empty()) throw InputError("{} has no field '{}'. Name its fields with KILN_FIELDS(...).", owner_, name);
  std::vector<std::string> names(fields_.size());
  std::ranges::transform(fields_, names.begin(), &Field::name);
  throw InputError("{} has no field '{}'. {}", owner_, name, internal::suggest(name, names));
}

std::string Context::listing() const {
  std::vector<std::string> declarations(fields_.size());
  std::ranges::transform(fields_, declarations.begin(), [](const Field& field) {
    const char* type = with_field_type(field.type, [](auto, const char* name) { return name; });
    return fmt::format("{} {}{}", type, field.name, field.length > 0 ? fmt::format("[{}]", field.length) : "");
  });
  return fmt::format("The fields of {} are: {}.", owner_, internal::join(declarations));
}

}  // namespace kiln
