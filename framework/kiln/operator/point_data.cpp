#include "kiln/operator/point_data.hpp"

#include "kiln/operator/terms/term.hpp"

namespace kiln {

PointData::PointData(const Space& space, int components, const Over& over)
    : space_(space),
      domain_(internal::Domain::of(space, over.region, over.boundary)),
      quadrature_(internal::quadrature_for(over, space)),
      components_(components) {
  if (components < 1) throw InputError("Point data needs at least one component, not {}.", components);
  storage_ = std::make_shared<Vector>(space.runtime(), domain_->padded_items() * points() * components, "point data");
}

Size PointData::points() const { return internal::point_count(domain_->cell(), quadrature_, domain_->has_faces()); }

/// Calls visit(item, place in storage, place in values()) for each number, padding included. See kernel::PointNumbers.
template <class Visit>
void PointData::visit_entries(const Visit& visit) const {
  const int interleave = internal::Target::of(space_.runtime().device()).lanes;
  const Size count = points(), along_x = domain_->cell().is_product ? std::min<Size>(count, quadrature_.size()) : 1;
  Size number = -1;
  for (Index item = 0; item < domain_->padded_items(); ++item) {
    if (!domain_->is_padding(item)) ++number;
    const Size start = internal::item_start(item, count * components_, interleave);
    for (Size point = 0; point < count; ++point) {
      const Size stored_point = point % along_x * (count / along_x) + point / along_x;
      for (Size c = 0; c < components_; ++c) {
        visit(item, start + (c * count + stored_point) * interleave, (number * count + point) * components_ + c);
      }
    }
  }
}

std::vector<double> PointData::values() const {
  const std::span<const double> stored = storage_->read();
  std::vector<double> result(domain_->items() * points() * components_);
  visit_entries([&](Index item, Size from, Size to) {
    if (!domain_->is_padding(item)) result[to] = stored[from];
  });
  return result;
}

void PointData::assign(std::span<const double> values) {
  if (std::ssize(values) != domain_->items() * points() * components_) {
    throw InputError("Point data for {} elements or faces, {} points and {} components was given {} values.",
                     domain_->items(), points(), components_, values.size());
  }
  const std::span<double> stored = storage_->write();
  visit_entries([&](Index, Size to, Size from) { stored[to] = values[from]; });
}

}  // namespace kiln
