#include "kiln/operators/locking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kiln/mesh/mesh_data.hpp"
#include "kiln/operators/formula.hpp"

namespace kiln::operators {
namespace {

double largest_poisson(const Space& space, const Solid& solid, const Over& over) {
  if (const std::optional<double> number = solid.poisson.constant()) return *number;
  return Quantity(space, formula(space.runtime(), {solid.poisson}), over).max(space.vector());
}

// The longest edge over the shortest.
double aspect_ratio(const Mesh& mesh, Index element) {
  const internal::CellType& cell = mesh.data().cell(element);
  const Size dimension = mesh.dimension();
  double shortest = std::numeric_limits<double>::infinity(), longest = 0;
  for (const int edge : cell.entities_of_dimension(1)) {
    const auto end = [&](int k) {
      return &mesh.nodes(element)[dimension * cell.corner_node(cell.entities[edge].corners[k], mesh.geometry_degree())];
    };
    const double *from = end(0), *to = end(1);
    const double length = std::hypot(to[0] - from[0], to[1] - from[1], dimension == 3 ? to[2] - from[2] : 0);
    shortest = std::min(shortest, length);
    longest = std::max(longest, length);
  }
  return longest / shortest;
}

bool are_most_elongated(const Mesh& mesh, const Group& region, double least_ratio) {
  // A sample by id does not depend on the partition.
  const Communicator& ranks = mesh.communicator();
  const Size stride = ranks.sum<Size>(std::ssize(region.parts)) / 2000 * 2 + 1;
  Size lead = 0;
  for (const ElementPart& part : region.parts) {
    if (mesh.element_ids()[part.element] % stride == 0)
      lead += aspect_ratio(mesh, part.element) >= least_ratio ? 1 : -1;
  }
  return ranks.sum(lead) > 0;
}

}  // namespace

std::optional<std::string> locking_risk(const Space& space, const Solid& solid, const Over& over) {
  const int degree = space.degree();
  // A sheet keeps its volume by its thickness, and from degree 4 elements have enough motions that keep theirs.
  if (!solid.is_plane_stress && !space.has_fields() && degree < 4) {
    // Plastic flow keeps the volume too.
    if (solid.model == Solid::Model::j2 && degree < 3) {
      return fmt::format(
          "in plastic flow, elements of degree {} are likely to lock: they bear too much load, even past collapse. Use "
          "`formulation: mixed` at degree 2 or more, or degree 3 or more.",
          degree);
    }
    const double poisson = largest_poisson(space, solid, over);
    // At these, the stress in Cook's membrane on 8 by 8 cells is out by 2% or more.
    const std::array limits{0.45, 0.49, space.mesh().has_only_cubes() ? 0.4999 : 0.499};
    if (poisson >= limits.at(degree - 1)) {
      return fmt::format(
          "with Poisson's ratio {:g}, elements of degree {} are likely to lock: they are too stiff, and their stresses "
          "swing. Use `formulation: mixed`, or degree 4 or more.",
          poisson, degree);
    }
  }
  constexpr double elongated = 3;
  if (degree > 1 || !are_most_elongated(space.mesh(), space.mesh().region(over.region), elongated)) return {};
  return fmt::format(
      "most elements are at least {} times as long as they are thick. At degree 1 they are likely to lock: they are "
      "far too stiff in bending. Use degree 2 or more.",
      elongated);
}

}  // namespace kiln::operators
