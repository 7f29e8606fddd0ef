#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kiln/mesh/locate.hpp"
#include "kiln/operator/sampling.hpp"
#include "kiln/space/halo.hpp"

namespace kiln::internal {

/// What a weak form has there as at.element_volume. Collective.
double element_volume(const Mesh& mesh, const Location& where);

/// Evaluates vectors at fixed points. Only the elements that hold the points leave the device.
class Probe {
 public:
  Probe(const Space& space, std::vector<Location> locations);

  /// Collective.
  PointValues read(const Vector& u);
  /// The same for values on the device.
  PointValues read(const double* u);
  /// The transpose of that: adds to y, on the device, the derivative of the weighted values and gradients. Collective.
  void add_transposed(const PointValues& weights, double* y) const;

 private:
  /// [node][component], for the listed nodes of some values on the device.
  std::vector<double> fetch(const NodeMoves::View& from, Size nodes) const;

  Space space_;
  std::vector<Location> locations_;
  /// The nodes of the element of each of this rank's points, in the vector or in the halo layer.
  Array<Index> own_nodes_, layer_nodes_;
  std::optional<Halo> halo_;
};

}  // namespace kiln::internal
