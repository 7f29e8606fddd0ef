#include "kiln/space/item_arrays.hpp"

#include <algorithm>
#include <array>

namespace kiln::internal {
namespace {

template <class T>
FixedArray fixed(Array<T> array, std::shared_ptr<const void> subject = {}) {
  const auto owner = std::make_shared<Array<T>>(std::move(array));
  return {{owner, owner->read(Side::device).data()}, std::move(subject)};
}

/// The entity that each node of an element lies on.
std::vector<int> entities_of_nodes(const Nodes& nodes) {
  const int n = nodes.basis.size();
  std::vector<int> entities(nodes.per_element());
  for (int node = 0; node < std::ssize(entities); ++node) {
    for (int d = 0, rest = node; d < nodes.dimension; ++d, rest /= n) {
      entities[node] += static_cast<int>(power(3, d)) * (rest % n == 0 ? 0 : rest % n == n - 1 ? 2 : 1);
    }
  }
  return entities;
}

Array<Index> all_indices(const Domain& domain, const Nodes& nodes, int interleave) {
  const auto orders = domain.node_orders(nodes.basis.size());
  const Size count = nodes.per_element();
  return item_array<Index>(domain, count, interleave, "node indices", [&](Index item, Index* to) {
    const ElementPart part = domain.part(item);
    const Index* from = nodes.of_element(part.element);
    const int* order = orders[part.entity].data();
    const bool needs_halo = item >= domain.halo().first;
    for (Size n = 0; n < count; ++n) to[n * interleave] = needs_halo ? nodes.in_layer(from[order[n]]) : from[order[n]];
  });
}

Array<Index> owned_indices(const Domain& domain, const Nodes& nodes, int interleave) {
  const std::vector<int> entities = entities_of_nodes(nodes);
  return item_array<Index>(domain, std::ssize(entities), interleave, "owned node indices", [&](Index item, Index* to) {
    const Index element = domain.part(item).element;
    const std::uint32_t owned = domain.mesh()->owned_entities(element);
    const Index* from = nodes.of_element(element);
    for (Size n = 0; n < std::ssize(entities); ++n)
      to[n * interleave] = (owned >> entities[n] & 1U) != 0 ? from[n] : -1;
  });
}

template <class T, int dimension>
Array<T> monomials(const Domain& domain, int interleave) {
  constexpr int corners = 1 << dimension, entries = corners * dimension;
  const auto orders = domain.node_orders(2);
  return item_array<T>(domain, entries, interleave, "geometry", [&](Index item, T* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    std::array<std::array<double, dimension>, corners> map;
    for (int n = 0; n < corners; ++n)
      std::copy_n(from + Size{orders[part.entity][n]} * dimension, dimension, map[n].data());
    // Along each direction in turn, the values at the two ends become their mean and slope.
    for (int bit = 1; bit < corners; bit *= 2) {
      for (int pair = 0; pair < corners / 2; ++pair) {
        const int lower = pair / bit * 2 * bit + pair % bit;
        for (int c = 0; c < dimension; ++c) {
          const double a = map[lower][c], b = map[lower + bit][c];
          map[lower][c] = (a + b) / 2;
          map[lower + bit][c] = (b - a) / 2;
        }
      }
    }
    for (Size m = 0; m < entries; ++m) to[m * interleave] = static_cast<T>(map[m / dimension][m % dimension]);
  });
}

Array<double> nodal_coordinates(const Domain& domain, int interleave) {
  const int dimension = domain.dimension(), per_direction = domain.mesh()->geometry_degree() + 1;
  const Size count = power(per_direction, dimension);
  const auto orders = domain.node_orders(per_direction);
  return item_array<double>(domain, count * dimension, interleave, "geometry", [&](Index item, double* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    const int* order = orders[part.entity].data();
    for (Size c = 0; c < dimension; ++c) {
      for (Size n = 0; n < count; ++n) to[(c * count + n) * interleave] = from[Size{order[n]} * dimension + c];
    }
  });
}

}  // namespace

std::shared_ptr<const FixedArray> node_indices(Domain& domain, const Space& space, kernel::Access access,
                                               int interleave) {
  const auto& nodes = space.shared_nodes();
  const bool is_owned = access == kernel::Access::owned;
  return domain.cached<FixedArray>(
      fmt::format("nodes {} {} {}", static_cast<const void*>(nodes.get()), is_owned, interleave),
      [&] { return fixed((is_owned ? owned_indices : all_indices)(domain, *nodes, interleave), nodes); });
}

std::shared_ptr<const FixedArray> item_geometry(Domain& domain, Precision precision, int interleave) {
  if (domain.mesh()->geometry_degree() > 1) {
    return domain.cached<FixedArray>(fmt::format("coordinates {}", interleave),
                                     [&] { return fixed(nodal_coordinates(domain, interleave)); });
  }
  return domain.cached<FixedArray>(fmt::format("monomials {} {}", bytes_of(precision), interleave), [&] {
    return with_type(precision, [&]<class T>() {
      constexpr std::array by_dimension{monomials<T, 1>, monomials<T, 2>, monomials<T, 3>};
      return fixed(by_dimension.at(domain.dimension() - 1)(domain, interleave));
    });
  });
}

}  // namespace kiln::internal
