// The maps of a domain's items, on the device. They are made collectively, and shared while anyone holds them.
#pragma once

#include <memory>

#include "kiln/space/item_arrays.hpp"

namespace kiln::internal {

/// For a straight cube or simplex, the coefficients of each item's map: [item][monomial][coordinate], where a simplex
/// has only the constant and the linear ones. Otherwise its nodes: [item][coordinate][node], which are always in full
/// precision.
std::shared_ptr<const void> item_geometry(Domain& domain, Precision precision, int interleave);

/// Whether single precision tells the nodes of each element's map apart to about a percent. It does not for elements
/// that are small beside their distance from the origin.
bool has_nodes_apart_in_single(Domain& domain);

/// Straight hexahedra by their two faces across x, in half the memory where they lie in rows. Face number i is item i's
/// last, and the first faces that are no item's last come after those.
struct SharedFaces {
  static constexpr int numbers = 12;  ///< Of a face.

  /// [face][monomial][coordinate], interleaved by Domain::batch: half of the face's map in 1 + y and 1 + z. That starts
  /// at a corner, so that the difference of two faces loses no digits far from the origin.
  Array<double> maps;
  Array<Index> first_faces;  ///< [item]
};

std::shared_ptr<const SharedFaces> shared_faces(Domain& domain);

}  // namespace kiln::internal
