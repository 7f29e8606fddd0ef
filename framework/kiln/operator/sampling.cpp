#include "kiln/operator/sampling.hpp"

#include <numeric>

#include "kiln/linalg/loop.hpp"
#include "kiln/operator/sampling/point_function.hpp"
#include "kiln/operator/sampling/probe.hpp"

namespace kiln {

Vector interpolate(const Space& space, const QFunction& function, double time) {
  internal::PointFunction kernel(function, {space.dimension(), space.components()});
  kernel.set_inputs([&](const internal::ElementField& field) {
    std::vector<Index> all(space.nodes());
    std::iota(all.begin(), all.end(), 0);
    return field.at_nodes(space, all);
  });
  const Array<double> coordinates(space.runtime().device(), space.coordinates(), "node coordinates");
  Vector result(space.runtime(), space.size());
  kernel.launch({space.nodes(), time, internal::in(coordinates), internal::out(result), space.nodes()});
  return result;
}

PointValues evaluate(const Space& space, const Vector& u, std::span<const double> points) {
  return internal::Probe(space, locate(space.mesh(), points)).read(u);
}

Vector evaluate_transposed(const Space& space, const PointValues& weights, std::span<const double> points) {
  const std::vector<Location> locations = locate(space.mesh(), points);
  const Size count = std::ssize(locations), width = space.components(), dimension = space.dimension();
  PointValues all = weights;
  if (all.values.empty()) all.values.resize(count * width);
  if (all.gradients.empty()) all.gradients.resize(count * width * dimension);
  if (std::ssize(all.values) != count * width || std::ssize(all.gradients) != count * width * dimension) {
    throw InputError("{} points need {} weights for their values, and {} for their gradients.", count, count * width,
                     count * width * dimension);
  }
  Vector result = space.vector("derivative");
  // Points that share a node would otherwise be added up in an order that depends on the partition.
  const Size batch = space.runtime().options().reproducible ? 1 : count;
  for (Size first = 0; first < count; first += batch) {
    const auto part = [&](const auto& list, Size each) {
      return std::vector(list.begin() + first * each, list.begin() + (first + batch) * each);
    };
    internal::Probe(space, part(locations, 1))
        .add_transposed({part(all.values, width), part(all.gradients, width * dimension)}, internal::inout(result));
  }
  return result;
}

}  // namespace kiln
