#include "kiln/mesh/topology/numbering.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>
#include <tuple>
#include <utility>

#include "kiln/basis/quadrature.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

// Elements that follow each other both on this rank and by id. Their own nodes then do so too.
struct ElementRange {
  GlobalIndex first_element;
  Size nodes;
};

// A node of another rank's element, and the entry of element_nodes that is to hold its number.
struct GhostUse {
  int rank;
  GlobalIndex node;  // element id * nodes per element + node
  int turn;
  Size place;
};

bool has(std::uint32_t mask, int entity) { return (mask >> entity & 1) != 0; }

std::vector<ElementRange> number_own_nodes(const MeshData& data, const Lattice& lattice, Numbering& numbering) {
  const Size size = lattice.size();
  std::vector<Index> firsts(data.elements + 1);
  parallel_for("own nodes", data.elements, [&](Size e) {
    for (int n = 0; n < size; ++n) firsts[e] += has(data.owned[e][0], lattice.entity(n)) ? 1 : 0;
  });
  std::vector<ElementRange> ranges;
  for (Index e = 0; e < data.elements; ++e) {
    if (e == 0 || data.ids[e][0] != data.ids[e - 1][0] + 1) ranges.push_back({data.ids[e][0], 0});
    ranges.back().nodes += firsts[e];
    numbering.owned += std::exchange(firsts[e], numbering.owned);
  }
  resize_in_parallel(numbering.element_nodes, data.elements * size);
  parallel_for("own nodes", data.elements, [&](Size e) {
    Index next = firsts[e];
    for (int n = 0; n < size; ++n) {
      numbering.element_nodes[e * size + n] = next;
      next += has(data.owned[e][0], lattice.entity(n)) ? 1 : 0;
    }
  });
  return ranges;
}

// Copies the numbers of the other nodes from their owners, where those are on this rank.
std::vector<GhostUse> number_shared_nodes(const MeshData& data, const Lattice& lattice, Numbering& numbering) {
  std::vector<GhostUse> uses;
  const Size size = lattice.size();
  Index* nodes = numbering.element_nodes.data();
  std::mutex lists;
  parallel_for("shared nodes", data.elements, [&](Size element) {
    const auto e = static_cast<Index>(element);
    const std::uint32_t mask = data.owned[e][0];
    for (int n = 0; n < size; ++n) {
      const int turn = data.turn(e, lattice.entity(n));
      if (has(mask, lattice.entity(n))) {
        if (turn == 0) continue;
        const std::scoped_lock lock(lists);
        numbering.turned.push_back({nodes[e * size + n], turn});
        continue;
      }
      const auto [owner, alignment] = data.link(e, lattice.entity(n));
      const int there = lattice.in_owner(n, alignment);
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

// A prefix sum of the nodes in the order of the elements' ids. Each rank sums the ranges that start in its block of
// ids, and sends them back with `nodes` replaced by the id of their first node.
std::vector<GlobalIndex> own_global_ids(const MeshData& data, const std::vector<ElementRange>& ranges, Index owned) {
  const Communicator& comm = data.comm;
  const Size block = divide_up(data.global_elements, comm.size());
  std::vector<std::vector<ElementRange>> outgoing(comm.size());
  for (const ElementRange& range : ranges) outgoing[range.first_element / block].push_back(range);
  std::vector<std::vector<ElementRange>> incoming = comm.all_to_all(outgoing);

  std::vector<ElementRange*> sorted;
  Size total = 0;
  for (auto& from_rank : incoming) {
    for (ElementRange& range : from_rank) total += sorted.emplace_back(&range)->nodes;
  }
  std::ranges::sort(sorted, {}, &ElementRange::first_element);
  Size before = comm.sum_before(total);
  for (ElementRange* range : sorted) before += std::exchange(range->nodes, before);

  const std::vector<std::vector<ElementRange>> starts = comm.all_to_all(incoming);
  std::vector<std::size_t> taken(comm.size());
  std::vector<GlobalIndex> ids;
  resize_in_parallel(ids, owned);
  auto at = ids.begin();
  for (const ElementRange& range : ranges) {
    const Size rank = range.first_element / block;
    std::iota(at, at + range.nodes, starts[rank][taken[rank]++].nodes);
    at += range.nodes;
  }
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
  for (int entity = 0; entity < data.cell->entity_count(); ++entity) {
    const auto owns = [&](std::uint32_t mask) { return has(mask, entity); };
    nodes += std::ranges::count_if(data.owned.all().first(elements), owns) *
             static_cast<Size>(data.cell->entities[entity].inner_nodes(degree));
  }
  return nodes;
}

// Refuses before any large allocation. Counting entities is needed only near the limit.
void require_32_bits(const MeshData& data, int degree) {
  constexpr Size limit = std::numeric_limits<Index>::max();
  const Size size = data.cell->node_count(degree);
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
  const Lattice lattice(*data.cell, degree);
  Numbering numbering;
  std::vector<ElementRange> ranges;
  std::vector<GhostUse> uses;
  data.comm.agree([&] {
    ranges = number_own_nodes(data, lattice, numbering);
    uses = number_shared_nodes(data, lattice, numbering);
  });
  numbering.global = data.comm.sum<Size>(numbering.owned);
  numbering.global_ids = own_global_ids(data, ranges, numbering.owned);
  number_ghosts(data, lattice.size(), std::move(uses), numbering);
  append_ghost_values(data.comm, numbering.halo, 1, numbering.global_ids);
  return numbering;
}

GlobalIndex count_nodes(const Mesh& mesh, int degree) {
  return mesh.communicator().sum(count_own_nodes(mesh.data(), degree, mesh.elements()));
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
  const Lattice lattice(*mesh.data().cell, degree);
  std::vector<std::vector<int>> closures(mesh.data().cell->entity_count());
  std::vector<char> is_on(numbering.owned + numbering.ghosts);
  for (const auto [element, entity] : group.parts) {
    if (closures[entity].empty()) closures[entity] = lattice.closure(entity);
    for (const int n : closures[entity]) is_on[numbering.element_nodes[Size{element} * lattice.size() + n]] = 1;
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
  const Lattice lattice(*data.cell, degree);
  const Resampling to_nodes = data.geometry().to_nodes(degree);
  std::vector<double> coordinates;
  resize_in_parallel(coordinates, Size{dimension} * numbering.owned);
  for_ranges("node coordinates", data.elements, [&](Size begin, Size end) {
    std::vector<double> interpolated(Size{lattice.size()} * dimension), work;
    for (Size e = begin; e < end; ++e) {
      const double* points = data.nodes[e].data();
      if (degree != data.geometry_degree) {
        to_nodes.apply(dimension, points, interpolated.data(), work);
        points = interpolated.data();
      }
      for (int n = 0; n < lattice.size(); ++n, points += dimension) {
        if (!has(data.owned[e][0], lattice.entity(n))) continue;
        const Index node = numbering.element_nodes[e * lattice.size() + n];
        for (int d = 0; d < dimension; ++d) coordinates[Size{d} * numbering.owned + node] = points[d];
      }
    }
  });
  return coordinates;
}

}  // namespace kiln::internal
