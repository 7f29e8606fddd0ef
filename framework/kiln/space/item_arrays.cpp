#include "kiln/space/item_arrays.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kiln/kernel/line_indices.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

struct IndicesKey {
  using Value = Array<Index>;
  std::shared_ptr<const Nodes> nodes;
  kernel::Access access;
  int interleave;
  bool operator==(const IndicesKey&) const = default;
};

struct GhostIndicesKey {
  using Value = Array<Index>;
  std::shared_ptr<const Nodes> nodes;
  Index first_ghost;
  int interleave;
  bool operator==(const GhostIndicesKey&) const = default;
};

struct GeometryKey {
  using Value = std::shared_ptr<const void>;
  Precision precision;
  int interleave;
  bool operator==(const GeometryKey&) const = default;
};

/// The array's values on the device, which keep it alive.
template <class T>
std::shared_ptr<const T> on_device(const std::shared_ptr<const Array<T>>& array) {
  return {array, array->read(Side::device).data()};
}

template <class T>
std::shared_ptr<const void> on_device(Array<T> array) {
  return on_device(std::make_shared<const Array<T>>(std::move(array)));
}

/// Writes the indices of a domain's items in the form that kernels read.
class IndexWriter {
 public:
  IndexWriter(const Domain& domain, const Nodes& nodes, int interleave)
      : domain_(domain),
        nodes_(nodes),
        element_(nodes.elements[domain.cell().kind]),
        orders_(domain.node_orders(element_)),
        interleave_(interleave),
        lines_(has_line_indices(nodes, interleave) ? element_.size() / (element_.degree() + 1) : 0) {}

  /// place(node) is where the kernel finds a node's value.
  void write(Index item, Index* to, const auto& place) const {
    const ElementPart part = domain_.part(item);
    const Index* from = nodes_.of_element(part.element);
    const int* order = orders_[part.entity].data();
    const auto index = [&](Size n) -> Index { return place(from[order[n]]); };
    const Size count = element_.size();
    if (lines_ == 0) {
      for (Size n = 0; n < count; ++n) to[n * interleave_] = index(n);
    }
    const int along = element_.degree() + 1;
    for (Size line = 0; line < lines_; ++line) {
      const Index second = index(lines_ + line);
      const kernel::LineIndices all{index(line), second, index(2 * lines_ + line) - second,
                                    index(count - lines_ + line)};
      for (int k = 3; k < along - 1; ++k) {
        if (all.at(k, along) != index(k * lines_ + line)) throw Error("An element's nodes are not numbered evenly.");
      }
      std::memcpy(to + line * (sizeof all / sizeof(Index)), &all, sizeof all);
    }
  }

 private:
  const Domain& domain_;
  const Nodes& nodes_;
  const Element& element_;
  std::vector<std::vector<int>> orders_;
  int interleave_;
  Size lines_;  ///< 0 for an index at each node.
};

Array<Index> all_indices(const Domain& domain, const Nodes& nodes, int interleave) {
  const IndexWriter writer(domain, nodes, interleave);
  const Size entries = index_entries(domain, nodes, interleave);
  return item_array<Index>(domain, entries, interleave, "node indices", [&](Index item, Index* to) {
    const bool needs_halo = item >= domain.halo().first && nodes.has_neighbours();
    writer.write(item, to, [&](Index node) { return needs_halo ? nodes.in_layer(node) : node; });
  });
}

Array<Index> owned_indices(const Domain& domain, const Nodes& nodes, int interleave) {
  const Lattice lattice(domain.cell(), nodes.largest().degree());
  return item_array<Index>(domain, lattice.size(), interleave, "owned node indices", [&](Index item, Index* to) {
    const Index element = domain.part(item).element;
    const std::uint32_t owned = domain.mesh()->owned_entities(element);
    const Index* from = nodes.of_element(element);
    for (int n = 0; n < lattice.size(); ++n)
      to[Size{n} * interleave] = (owned >> lattice.entity(n) & 1U) != 0 ? from[n] : -1;
  });
}

template <class T, int dimension>
Array<T> monomials(const Domain& domain, int interleave) {
  constexpr int corners = 1 << dimension, entries = corners * dimension;
  const auto orders = domain.node_orders(Element(domain.cell(), 1));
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

template <class T>
Array<T> corner_and_edges(const Domain& domain, int interleave) {
  const Size dimension = domain.dimension(), entries = (1 + dimension) * dimension;
  const auto orders = domain.node_orders(Element(domain.cell(), 1));
  return item_array<T>(domain, entries, interleave, "geometry", [&](Index item, T* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    const int* order = orders[part.entity].data();
    for (Size corner = 0; corner <= dimension; ++corner) {
      for (Size c = 0; c < dimension; ++c) {
        const double origin = corner == 0 ? 0 : from[order[0] * dimension + c];
        to[(corner * dimension + c) * interleave] = static_cast<T>(from[order[corner] * dimension + c] - origin);
      }
    }
  });
}

Array<double> nodal_coordinates(const Domain& domain, int interleave) {
  const Element geometry(domain.cell(), domain.mesh()->geometry_degree());
  const Size dimension = domain.dimension(), count = geometry.size();
  const auto orders = domain.node_orders(geometry);
  return item_array<double>(domain, count * dimension, interleave, "geometry", [&](Index item, double* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    const int* order = orders[part.entity].data();
    for (Size c = 0; c < dimension; ++c) {
      for (Size n = 0; n < count; ++n) to[(c * count + n) * interleave] = from[order[n] * dimension + c];
    }
  });
}

}  // namespace

bool has_line_indices(const Nodes& nodes, int interleave) {
  // Other cells number an edge or a face in other ways.
  const bool is_even = nodes.numbering.is_by_owner() && nodes.cells.are_products();
  return is_even && interleave == 1 && nodes.cells.largest().dimension == 3 && nodes.largest().degree() >= 3;
}

Size index_entries(const Domain& domain, const Nodes& nodes, int interleave) {
  const Element& element = nodes.elements[domain.cell().kind];
  if (!has_line_indices(nodes, interleave)) return element.size();
  return element.size() / (element.degree() + 1) * Size{sizeof(kernel::LineIndices) / sizeof(Index)};
}

std::shared_ptr<const Index> node_indices(Domain& domain, const Space& space, kernel::Access access, int interleave) {
  const auto make = access == kernel::Access::owned ? owned_indices : all_indices;
  return on_device(domain.cache().get(IndicesKey{space.shared_nodes(), access, interleave},
                                      [&] { return make(domain, *space.shared_nodes(), interleave); }));
}

std::shared_ptr<const Index> indices_with_ghosts(Domain& domain, const Space& space, Index first_ghost,
                                                 int interleave) {
  const Nodes& nodes = *space.shared_nodes();
  const Size entries = index_entries(domain, nodes, interleave);
  const Index first = domain.halo().first, owned = nodes.numbering.owned;
  const auto make = [&] {
    const IndexWriter writer(domain, nodes, interleave);
    std::vector<Index> indices((domain.padded_items() - first) * entries);
    parallel_for("halo indices", domain.padded_items() - first, [&](Size item) {
      writer.write(first + static_cast<Index>(item), &indices[item_start(item, entries, interleave)],
                   [&](Index node) { return node < owned ? node : first_ghost + node - owned; });
    });
    return Array<Index>(domain.runtime().device(), indices, "halo indices");
  };
  auto indices = on_device(domain.cache().get(GhostIndicesKey{space.shared_nodes(), first_ghost, interleave}, make));
  // Kernels count from the domain's first item.
  return {indices, indices.get() - first * entries};
}

std::shared_ptr<const void> item_geometry(Domain& domain, Precision precision, int interleave) {
  const bool is_nodal = domain.has_nodal_geometry();
  const auto values = domain.cache().get(GeometryKey{is_nodal ? Precision::full : precision, interleave}, [&] {
    if (is_nodal) return on_device(nodal_coordinates(domain, interleave));
    return with_type(precision, [&]<class T>() {
      if (!domain.cell().is_product) return on_device(corner_and_edges<T>(domain, interleave));
      constexpr std::array by_dimension{monomials<T, 1>, monomials<T, 2>, monomials<T, 3>};
      return on_device(by_dimension.at(domain.dimension() - 1)(domain, interleave));
    });
  });
  return {values, values->get()};
}

}  // namespace kiln::internal
