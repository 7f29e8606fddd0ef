#include "kiln/space/item_arrays.hpp"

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

struct FollowersKey {
  using Value = Array<int>;
  std::shared_ptr<const Nodes> nodes;
  bool operator==(const FollowersKey&) const = default;
};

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

Array<int> follower_bits(const Domain& domain, const Nodes& nodes) {
  const Element& element = nodes.elements[domain.cell().kind];
  const auto follows = [&](Index item) {
    if (item == 0 || domain.is_padding(item)) return false;
    const Index *own = nodes.of_element(domain.part(item).element),
                *before = nodes.of_element(domain.part(item - 1).element);
    for (Size row = 0; row < element.size(); row += element.degree() + 1) {
      if (own[row] != before[row + element.degree()]) return false;
    }
    return true;
  };
  std::vector<int> words(divide_up(domain.padded_items(), kernel::items_in_word));
  parallel_for("followers", std::ssize(words), [&](Size word) {
    const auto first = static_cast<Index>(word * kernel::items_in_word);
    for (int bit = 0; bit < kernel::items_in_word; ++bit) words[word] |= follows(first + bit) ? 1 << bit : 0;
  });
  return uploaded(domain, words, "followers");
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

std::shared_ptr<const int> followers(Domain& domain, const Space& space) {
  return on_device(domain.cache().get(FollowersKey{space.shared_nodes()},
                                      [&] { return follower_bits(domain, *space.shared_nodes()); }));
}

}  // namespace kiln::internal
