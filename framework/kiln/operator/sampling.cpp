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

}  // namespace kiln
