// The part of Space that deals with named fields.
#include <algorithm>
#include <limits>

#include "kiln/core/text.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/space/field_names.hpp"
#include "kiln/space/nodes.hpp"
#include "kiln/space/space.hpp"

namespace kiln {
namespace {

std::vector<std::string> names_of(std::span<const NamedSpace> fields) {
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &NamedSpace::name);
  return names;
}

void copy_entries(const Runtime& runtime, Size count, const double* from, double* to) {
  internal::for_each(runtime, count, kernel::ScaledCopy<double, double>{1, from, to});
}

}  // namespace

Space Space::of_fields(const std::vector<NamedSpace>& fields) {
  if (fields.empty()) throw InputError("A space of fields needs at least one.");
  internal::check_field_names(names_of(fields));
  Space all = std::ranges::max(fields, {}, [](const NamedSpace& field) { return field.space.degree(); }).space;
  all.components_ = 0;
  for (const auto& [name, space] : fields) {
    if (space.has_fields()) throw InputError("The field '{}' cannot have fields of its own.", name);
    if (&space.mesh().data() != &all.mesh().data()) throw InputError("The fields of a space must be on one mesh.");
    if (space.turns() || (internal::is_vector_field(space) && space.as_vector().turns())) {
      throw InputError("The field '{}' is a vector, and named fields cannot yet rotate across a periodic link.", name);
    }
    all.components_ += space.components();
  }
  if (all.components_ > max_components) {
    throw InputError("The fields have {} components, and may have {}.", all.components_, max_components);
  }
  all.fields_ = std::make_shared<const std::vector<NamedSpace>>(fields);
  if (const Size mean = all.global_size() / all.mesh().communicator().size();
      mean > std::numeric_limits<Index>::max()) {
    throw InputError("A rank would have {} unknowns, and its limit is 2^31 - 1. Use more ranks.", mean);
  }
  return all;
}

std::span<const NamedSpace> Space::fields() const { return fields_ ? *fields_ : std::span<const NamedSpace>(); }

const Space& Space::field(const std::string& name) const {
  const std::span all = fields();
  const auto found = std::ranges::find(all, name, &NamedSpace::name);
  if (found != all.end()) return found->space;
  throw InputError(
      "This space has no field '{}'. {}", name,
      all.empty() ? "It was not made of fields." : "Its fields are " + internal::join(names_of(all)) + ".");
}

Size Space::start_of(const std::string& name) const {
  const Space& wanted = field(name);
  Size start = 0;
  for (const NamedSpace* earlier = fields_->data(); &earlier->space != &wanted; ++earlier) {
    start += earlier->space.size();
  }
  return start;
}

Size Space::start_of(int component) const {
  if (!has_fields()) return Size{nodes()} * component;
  Size start = 0;
  for (const NamedSpace& field : fields()) {
    const int within = std::min(component, field.space.components());
    start += field.space.start_of(within);
    component -= within;
  }
  return start;
}

void Space::extract(const Vector& all, const std::string& name, Vector& part) const {
  internal::require_same_size("extracting from a vector", all.size(), size());
  internal::require_same_size("extracting a field", part.size(), field(name).size());
  copy_entries(runtime(), part.size(), internal::in(all) + start_of(name), internal::out(part));
}

Vector Space::extract(const Vector& all, const std::string& name) const {
  Vector part(runtime(), field(name).size(), name);
  extract(all, name, part);
  return part;
}

void Space::insert(const Vector& part, const std::string& name, Vector& all) const {
  internal::require_same_size("inserting into a vector", all.size(), size());
  internal::require_same_size("inserting a field", part.size(), field(name).size());
  copy_entries(runtime(), part.size(), internal::in(part), internal::inout(all) + start_of(name));
}

void Space::require_no_fields() const {
  if (!has_fields()) return;
  throw InputError("This needs the space of one field, and was given that of {}. Take one with Space::field.",
                   internal::join(names_of(fields())));
}

}  // namespace kiln
