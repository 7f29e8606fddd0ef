// The arrays on the device that element kernels read for each item. All but indices_with_ghosts are collective. They
// are shared while anyone holds them.
#pragma once

#include <memory>

#include "kiln/kernel/element/element_arguments.hpp"
#include "kiln/space/domain.hpp"

namespace kiln::internal {

enum class Precision { full, single };

/// Calls body.operator()<T>() with T double or float.
template <class Body>
decltype(auto) with_type(Precision precision, const Body& body) {
  return precision == Precision::single ? body.template operator()<float>() : body.template operator()<double>();
}

template <class T>
inline constexpr Precision precision_of = sizeof(T) == sizeof(float) ? Precision::single : Precision::full;

constexpr Size bytes_of(Precision precision) { return precision == Precision::single ? sizeof(float) : sizeof(double); }

/// Whether indexed access takes the form of Access::by_lines, which a GPU's blocks read faster.
bool has_line_indices(const Nodes& nodes, int interleave);

/// How many Index values an item has in node_indices, for indexed access.
Size index_entries(const Domain& domain, const Nodes& nodes, int interleave);

/// [item][node], or with line indices [item][line]. For indexed access, halo items point into the halo layer and the
/// others into the vector.
std::shared_ptr<const Index> node_indices(Domain& domain, const Space& space, kernel::Access access, int interleave);

/// The same for a vector that holds its ghosts from this entry on. Only the halo items' part can be read.
std::shared_ptr<const Index> indices_with_ghosts(Domain& domain, const Space& space, Index first_ghost, int interleave);

/// ElementArguments::followers, for a domain of hexahedra.
std::shared_ptr<const int> followers(Domain& domain, const Space& space);

}  // namespace kiln::internal
