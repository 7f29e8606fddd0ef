#include "kiln/operator/point_data.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln {

PointData::PointData(const Space& space, int components, const Over& over)
    : space_(space), quadrature_(internal::quadrature_for(over, space)), components_(components) {
  if (components < 1) throw InputError("Point data needs at least one component, not {}.", components);
  for (const auto& domain : internal::Domain::blocks_of(space, over.region, over.boundary)) {
    const Size points = point_count(domain->cell(), domain->item_kind(), quadrature_);
    blocks_.push_back(
        {domain, points,
         std::make_shared<Vector>(space.runtime(), domain->padded_items() * points * components, "point data")});
  }
}

bool PointData::covers(const internal::Domain& domain) const {
  return std::ranges::any_of(blocks_, [&](const Block& block) { return block.domain->same_items(domain); });
}

Vector& PointData::storage(const internal::Domain& domain) const {
  return *std::ranges::find_if(blocks_, [&](const Block& block) { return block.domain->same_items(domain); })->storage;
}

Size PointData::size() const {
  Size sum = 0;
  for (const Block& block : blocks_) sum += block.domain->items() * block.points * components_;
  return sum;
}

/// Calls visit(item, place in storage, place in values()) for each number, padding included. The block's values start
/// at `first`. See kernel::PointNumbers.
template <class Visit>
void PointData::visit_entries(const Block& block, Size first, const Visit& visit) const {
  const internal::Domain& domain = *block.domain;
  const int interleave = internal::Target::of(space_.runtime().device()).lanes;
  const Size count = block.points, along_x = domain.cell().is_product ? std::min<Size>(count, quadrature_.size()) : 1;
  Size number = -1;
  for (Index item = 0; item < domain.padded_items(); ++item) {
    if (!domain.is_padding(item)) ++number;
    const Size start = internal::item_start(item, count * components_, interleave);
    for (Size point = 0; point < count; ++point) {
      const Size stored_point = point % along_x * (count / along_x) + point / along_x;
      for (Size c = 0; c < components_; ++c) {
        visit(item, start + (c * count + stored_point) * interleave,
              first + (number * count + point) * components_ + c);
      }
    }
  }
}

std::vector<double> PointData::values() const {
  std::vector<double> result(size());
  Size first = 0;
  for (const Block& block : blocks_) {
    const std::span<const double> stored = block.storage->read();
    visit_entries(block, first, [&](Index item, Size from, Size to) {
      if (!block.domain->is_padding(item)) result[to] = stored[from];
    });
    first += block.domain->items() * block.points * components_;
  }
  return result;
}

void PointData::assign(std::span<const double> values) {
  if (std::ssize(values) != size()) {
    std::vector<std::string> sizes;
    sizes.reserve(blocks_.size());
    for (const Block& block : blocks_) {
      sizes.push_back(fmt::format("{} elements or faces of {} points", block.domain->items(), block.points));
    }
    throw InputError("Point data for {}, with {} components, was given {} values.", internal::join(sizes, " and "),
                     components_, values.size());
  }
  Size first = 0;
  for (const Block& block : blocks_) {
    const std::span<double> stored = block.storage->write();
    visit_entries(block, first, [&](Index, Size to, Size from) { stored[to] = values[from]; });
    first += block.domain->items() * block.points * components_;
  }
}

}  // namespace kiln
