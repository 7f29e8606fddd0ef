#include "kiln/space/magnitudes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln {

using namespace internal;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Each thread takes a part of a component; a second loop merges those into a few, which the host compares.
constexpr Size few_parts = 256;

Size parts_for(const Space& space) {
  constexpr Size entries_in_part = 16, most_parts = 128 * few_parts;
  return space.runtime().device().is_gpu()
             ? std::clamp<Size>(space.size() / space.components() / entries_in_part, 1, most_parts)
             : 1;
}

}  // namespace

MagnitudeGauge::MagnitudeGauge(const Space& space)
    : space_(space),
      components_(space.has_fields()           ? std::ssize(space.fields())
                  : space.shared_nodes()->mesh ? space.components()
                                               : 1),
      parts_(parts_for(space)),
      merged_parts_(std::min(parts_, few_parts)),
      partial_(space.runtime().device(), components_ * parts_, "largest entries"),
      merged_(space.runtime().device(), components_ * merged_parts_, "largest entries") {}

Magnitudes MagnitudeGauge::measure(const Vector& x, bool inverts) {
  double* partial = out(partial_);
  if (!space_.has_fields()) {
    for_each(x.runtime(), partial_.size(),
             kernel::LargestMagnitudes{x.size() / components_, parts_, inverts, in(x), partial});
  }
  for (const auto& [name, field] : space_.fields()) {
    for_each(x.runtime(), parts_,
             kernel::LargestMagnitudes{field.size(), parts_, inverts, in(x) + space_.start_of(name), partial});
    partial += parts_;
  }
  for_each(x.runtime(), merged_.size(),
           kernel::LargestMagnitudes{parts_, merged_parts_, false, in(partial_), out(merged_)});
  const std::span<const double> parts = merged_.read();
  Magnitudes largest(components_);
  for (Size part = 0; part < std::ssize(parts); ++part) {
    double& most = largest[part / merged_parts_];
    most = std::max(most, std::isnan(parts[part]) ? infinity : parts[part]);
  }
  x.runtime().communicator().reduce(std::span(largest), MPI_MAX);
  return largest;
}

double internal::excess(const Magnitudes& values, const Magnitudes& allowed) {
  double most = 0;
  for (std::size_t c = 0; c < values.size(); ++c) {
    if (!std::isfinite(values[c])) return infinity;
    if (values[c] > 0) most = std::max(most, values[c] / allowed[c]);
  }
  return most;
}

}  // namespace kiln
