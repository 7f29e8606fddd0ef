#include "kiln/mesh/topology/numbering.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>
#include <tuple>
#include <utility>

#include "kiln/basis/quadrature.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/mesh/partition/element_values.hpp"

namespace kiln::internal {
namespace {

// A node of another rank's element, and the entry of element_nodes that is to hold its number.
struct GhostUse {
  int rank;
  GlobalIndex node;  // element id * nodes per element + node
  int turn;
  Size place;
};

bool has(std::uint32_t mask, int entity) { return (mask >> entity & 1) != 0; }

// Returns how many nodes each element owns.
std::vector<Index> number_own_nodes(const MeshData& data, const PerCell<Lattice>& lattices, Numbering& numbering) {
  std::vector<Index> counts(data.elements), firsts(data.elements);
  parallel_for("own nodes", data.elements, [&](Size e) {
    const Lattice& lattice = lattices[data.kind(e)];
    for (int n = 0; n < lattice.size(); ++n) counts[e] += has(data.owned[e][0], lattice.entity(n)) ? 1 : 0;
  });
  for (Index e = 0; e < data.elements; ++e) firsts[e] = std::exchange(numbering.owned, numbering.owned + counts[e]);
  // An element's other nodes belong to earlier elements.
  const double mean = numbering.owned / std::max<double>(data.elements, 1);
  double lead = 0;
  for (Index e = 0; e < data.elements; ++e) lead = std::max(lead, firsts[e] + counts[e] - e * mean);
  numbering.lead = static_cast<Index>(std::min<double>(lead + 1, numbering.owned));
  resize_in_parallel(numbering.element_nodes, data.elements * numbering.width);
  parallel_for("own nodes", data.elements, [&](Size e) {
    const Lattice& lattice = lattices[data.kind(e)];
    Index next = firsts[e];
    for (int n = 0; n < lattice.size(); ++n) {
      numbering.element_nodes[e * numbering.width + n] = next;
      next += has(data.owned[e][0], lattice.entity(n)) ? 1 : 0;
    }
  });
  return counts;
}

// Copies the numbers of the other nodes from their owners, where those are on this rank.
std::vector<GhostUse> number_shared_nodes(const MeshData& data, const PerCell<Lattice>& lattices,
                                          Numbering& numbering) {
  std::vector<GhostUse> uses;
  const Size size = numbering.width;
  Index* nodes = numbering.element_nodes.data();
  std::mutex lists;
  parallel_for("shared nodes", data.elements, [&](Size element) {
    const auto e = static_cast<Index>(element);
    const std::uint32_t mask = data.owned[e][0];
    const Lattice& lattice = lattices[data.kind(e)];
    for (int n = 0; n < lattice.size(); ++n) {
      const int turn = data.turn(e, lattice.entity(n));
      if (has(mask, lattice.entity(n))) {
        if (turn == 0) continue;
        const std::scoped_lock lock(lists);
        numbering.turned.push_back({nodes[e * size + n], turn});
        continue;
      }
      const auto [owner, alignment] = data.link(e, lattice.entity(n));
      const int there = lattices[alignment.kind()].node_at(lattice.along(n), alignment);
      if (owner < data.elements && (turn == 0 || !data.turns[turn].rotates())) {
        nodes[e * size + n] = nodes[owner * size + there];
      } else {
        const GhostElement ghost = owner < data.elements ? GhostElement{data.ids[owner][0], data.comm.rank()}
                                                         : data.ghosts[owner - data.elements];
        const std::scoped_lock lock(lists);
        uses.push_back({ghost.rank, ghost.id * size + there, turn, e * size + n});
      }
    }
  });
  std::ranges::sort(numbering.turned, {}, &TurnedNode::node);
  return uses;
}

// Nodes are counted in the order of their elements' ids.
std::vector<GlobalIndex> own_global_ids(const MeshData& data, const std::vector<Index>& counts, Index owned) {
  const std::vector<Size> firsts = counts_before(data, counts);
  std::vector<GlobalIndex> ids;
  resize_in_parallel(ids, owned);
  auto at = ids.begin();
  for (Index e = 0; e < data.elements; at += counts[e++]) std::iota(at, at + counts[e], firsts[e]);
  return ids;
}

void number_ghosts(const MeshData& data, Size size, std::vector<GhostUse> uses, Numbering& numbering) {
  const auto ghost_of = [](const GhostUse& use) { return std::tuple(use.rank, use.node, use.turn); };
  std::ranges::sort(uses, {}, ghost_of);
  std::vector<std::vector<GlobalIndex>> wanted(data.comm.size());
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const GhostUse& use = uses[i];
    if (i == 0 || ghost_of(use) != ghost_of(uses[i - 1])) {
      wanted[use.rank].push_back(use.node);
      if (use.turn != 0) numbering.turned.push_back({numbering.owned + numbering.ghosts, use.turn});
      ++numbering.ghosts;
    }
    numbering.element_nodes[use.place] = numbering.owned + numbering.ghosts - 1;
  }
  const auto asked = data.comm.all_to_all(wanted);
  HaloPlan& halo = numbering.halo;
  for (int rank = 0; rank < data.comm.size(); ++rank) {
    if (!wanted[rank].empty()) halo.owners.push_back({rank, static_cast<Index>(wanted[rank].size())});
    if (!asked[rank].empty()) halo.readers.push_back({rank, static_cast<Index>(asked[rank].size())});
    for (const GlobalIndex node : asked[rank]) {
      halo.shared.push_back(numbering.element_nodes[data.find(node / size) * size + node % size]);
    }
  }
}

// The nodes that this rank's elements own, from the first up to `elements`.
Size count_own_nodes(const MeshData& data, int degree, Index elements) {
  Size nodes = 0;
  for (Index e = 0; e < elements; ++e) {
    const CellType& cell = data.cell(e);
    for (int entity = 0; entity < cell.entity_count(); ++entity) {
      if (has(data.owned[e][0], entity)) nodes += static_cast<Size>(inner_nodes(cell.entities[entity].kind, degree));
    }
  }
  return nodes;
}

// Refuses before any large allocation. Counting entities is needed only near the limit.
void require_32_bits(const MeshData& data, int degree) {
  constexpr Size limit = std::numeric_limits<Index>::max();
  const Size size = data.cells.largest().node_count(degree);
  Size nodes = data.elements * size;
  if (nodes > limit) nodes += count_own_nodes(data, degree, data.interior_elements) - data.interior_elements * size;
  if (const Size most = data.comm.max(nodes); most > limit) {
    throw InputError("Degree {} would put {} nodes on one rank, and the limit is {}. Use fewer, or more ranks.", degree,
                     format_count(most), format_count(limit));
  }
}

}  // namespace

int Numbering::turn_of(Index node) const {
  const auto found = std::ranges::lower_bound(turned, node, {}, &TurnedNode::node);
  return found != turned.end() && found->node == node ? found->turn : 0;
}

Numbering number_nodes(const Mesh& mesh, int degree) {
  const MeshData& data = mesh.data();
  if (degree < 1 || degree >= Quadrature::max_points) {
    throw InputError("Nodes can be numbered at degrees 1 to {}, not {}.", Quadrature::max_points - 1, degree);
  }
  require_32_bits(data, degree);
  const PerCell<Lattice> lattices = lattices_of(data.cells, degree);
  Numbering numbering{.width = data.cells.largest().node_count(degree)};
  std::vector<Index> counts;
  std::vector<GhostUse> uses;
  data.comm.agree([&] {
    counts = number_own_nodes(data, lattices, numbering);
    uses = number_shared_nodes(data, lattices, numbering);
  });
  numbering.global = data.comm.sum<Size>(numbering.owned);
  numbering.global_ids = own_global_ids(data, counts, numbering.owned);
  number_ghosts(data, numbering.width, std::move(uses), numbering);
  for (Index e = 0; data.cells.is_mixed() && e < data.elements; ++e) {
    pad_row(std::span(numbering.element_nodes).subspan(e * numbering.width, numbering.width),
            lattices[data.kind(e)].size());
  }
  append_ghost_values(data.comm, numbering.halo, 1, numbering.global_ids);
  return numbering;
}

void mark_owners(const Communicator& comm, const Numbering& numbering, std::vector<char>& marks) {
  std::vector<std::vector<char>> outgoing(comm.size());
  auto ghost = marks.begin() + numbering.owned;
  for (const auto [rank, count] : numbering.halo.owners) {
    outgoing[rank].assign(ghost, ghost + count);
    ghost += count;
  }
  marks.resize(numbering.owned);
  auto shared = numbering.halo.shared.begin();
  for (const std::vector<char>& from_rank : comm.all_to_all(outgoing)) {
    for (const char mark : from_rank) marks[*shared++] |= mark;
  }
}

std::vector<Index> nodes_on(const Mesh& mesh, int degree, const Numbering& numbering, const Group& group) {
  const auto closures = closures_of(mesh.data().cells, degree);
  std::vector<char> is_on(numbering.owned + numbering.ghosts);
  for (const auto [element, entity] : group.parts) {
    for (const int n : closures[mesh.data().kind(element)][entity]) is_on[numbering.of_element(element)[n]] = 1;
  }
  mark_owners(mesh.communicator(), numbering, is_on);
  std::vector<Index> nodes;
  for (Index n = 0; n < numbering.owned; ++n) {
    if (is_on[n] != 0) nodes.push_back(n);
  }
  return nodes;
}

std::vector<double> node_coordinates(const Mesh& mesh, int degree, const Numbering& numbering) {
  const MeshData& data = mesh.data();
  const int dimension = data.dimension;
  const PerCell<Lattice> lattices = lattices_of(data.cells, degree);
  const PerCell<Resampling> to_nodes = data.geometry_to_nodes(degree);
  std::vector<double> coordinates;
  resize_in_parallel(coordinates, Size{dimension} * numbering.owned);
  for_ranges("node coordinates", data.elements, [&](Size begin, Size end) {
    std::vector<double> interpolated(numbering.width * dimension), work;
    for (Size e = begin; e < end; ++e) {
      const Lattice& lattice = lattices[data.kind(e)];
      const double* points = data.nodes[e].data();
      if (degree != data.geometry_degree) {
        to_nodes[data.kind(e)].apply(dimension, points, interpolated.data(), work);
        points = interpolated.data();
      }
      for (int n = 0; n < lattice.size(); ++n, points += dimension) {
        if (!has(data.owned[e][0], lattice.entity(n))) continue;
        const Index node = numbering.of_element(e)[n];
        for (int d = 0; d < dimension; ++d) coordinates[Size{d} * numbering.owned + node] = points[d];
      }
    }
  });
  return coordinates;
}

}  // namespace kiln::internal
