#include "kiln/driver/run/field_splitter.hpp"

#include <utility>

#include "kiln/space/field_names.hpp"

namespace kiln::internal {

FieldSplitter::FieldSplitter(const Space& space)
    : space_(space), nodal_(space.has_fields() ? space.with_components(1) : space) {
  for (const auto& [name, field] : space.fields()) {
    if (field.degree() < space.degree()) raisers_.try_emplace(name, field, space.with_components(field.components()));
  }
}

std::vector<ResultField> FieldSplitter::fields_of(const std::vector<ResultField>& state) const {
  std::vector<ResultField> fields;
  for (const ResultField& all : state) {
    if (!space_.has_fields()) fields.push_back({all.name, all.values.share(), all.shape});
    for (const auto& [name, field] : space_.fields()) {
      Vector values = space_.extract(all.values, name);
      if (raisers_.contains(name)) {
        Vector raised = space_.with_components(field.components()).vector(name);
        raisers_.at(name).apply_add(values, raised);
        values = std::move(raised);
      }
      fields.push_back({&all == &state.front() ? name : all.name + "_" + name, std::move(values),
                        is_vector_field(field) ? ResultField::Shape::vector : ResultField::Shape::plain});
    }
  }
  return fields;
}

}  // namespace kiln::internal
