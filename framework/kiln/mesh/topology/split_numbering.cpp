#include "kiln/mesh/topology/split_numbering.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "kiln/core/error.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

struct Copy {
  Size node, part;
  auto operator<=>(const Copy&) const = default;
};

void sort_unique(std::vector<Copy>& copies) {
  std::ranges::sort(copies);
  copies.erase(std::unique(copies.begin(), copies.end()), copies.end());
}

Index place_of(const Copy& copy, const std::vector<Copy>& sorted) {
  return static_cast<Index>(std::ranges::lower_bound(sorted, copy) - sorted.begin());
}

// Those of the copies follow the whole nodes', in an order that does not depend on the partition.
std::vector<GlobalIndex> global_ids(const Communicator& ranks, const Numbering& whole, std::vector<Copy> own,
                                    const HaloPlan& halo) {
  for (Copy& copy : own) copy.node = whole.global_ids[copy.node];
  std::vector<Copy> all = ranks.all_gather(own);
  std::ranges::sort(all);
  std::vector<GlobalIndex> ids(whole.global_ids.begin(), whole.global_ids.begin() + whole.owned);
  for (const Copy& copy : own) ids.push_back(whole.global + place_of(copy, all));
  append_ghost_values(ranks, halo, 1, ids);
  return ids;
}

}  // namespace

std::vector<Size> across_borders(const Mesh& mesh, int degree, const Numbering& numbering,
                                 std::span<const Size> parts) {
  const PerCell<Lattice> lattices = lattices_of(mesh.data().cells, degree);
  const Size size = numbering.width;
  std::vector<Size> part_of_node(numbering.owned), places;
  for (Index e = 0; e < mesh.elements(); ++e) {
    const std::uint32_t owned = mesh.owned_entities(e);
    const Lattice& lattice = lattices[mesh.data().kind(e)];
    for (int n = 0; n < lattice.size(); ++n) {
      if ((owned >> lattice.entity(n) & 1) != 0) part_of_node[numbering.element_nodes[e * size + n]] = parts[e];
    }
  }
  append_ghost_values(mesh.communicator(), numbering.halo, 1, part_of_node);
  for (Index e = 0; e < mesh.elements(); ++e) {
    for (Size place = e * size; place < e * size + lattices[mesh.data().kind(e)].size(); ++place) {
      if (part_of_node[numbering.element_nodes[place]] != parts[e]) places.push_back(place);
    }
  }
  return places;
}

SplitNumbering split_numbering(const Mesh& mesh, int degree, const Numbering& whole, std::span<const Size> parts,
                               bool wants_ids) {
  const Communicator& ranks = mesh.communicator();
  const std::vector<Size> places = across_borders(mesh, degree, whole, parts);
  const Size size = whole.width;
  const auto copy_at = [&](Size place) { return Copy{whole.element_nodes[place], parts[place / size]}; };
  std::vector<Copy> own, ghosts;
  for (const Size place : places) (whole.element_nodes[place] < whole.owned ? own : ghosts).push_back(copy_at(place));
  sort_unique(ghosts);

  // Each owner's ghosts are followed by their copies. Until `own` is whole, these numbers count from the first ghost.
  Numbering split{.width = size};
  std::vector<Index> ghost_numbers(whole.ghosts), copy_numbers;
  std::vector<std::vector<Copy>> wanted(ranks.size());
  auto next = ghosts.begin();
  Index first = 0;
  for (const auto [rank, count] : whole.halo.owners) {
    std::iota(ghost_numbers.begin() + first, ghost_numbers.begin() + first + count, split.ghosts);
    split.ghosts += count;
    for (; next != ghosts.end() && next->node < whole.owned + first + count; ++next) {
      wanted[rank].push_back({next->node - whole.owned - first, next->part});
      copy_numbers.push_back(split.ghosts++);
    }
    split.halo.owners.push_back({rank, count + static_cast<Index>(wanted[rank].size())});
    first += count;
  }

  std::vector<std::vector<Copy>> asked = ranks.all_to_all(wanted);
  auto shared = whole.halo.shared.begin();
  for (const auto [rank, count] : whole.halo.readers) {
    for (Copy& copy : asked[rank]) copy.node = shared[copy.node];
    own.insert(own.end(), asked[rank].begin(), asked[rank].end());
    shared += count;
  }
  sort_unique(own);
  if (ranks.max(whole.owned + std::ssize(own) + split.ghosts) > std::numeric_limits<Index>::max()) {
    throw InputError("With a copy for each region at their borders, a rank would pass 2^31 nodes. Use more ranks.");
  }
  split.owned = whole.owned + static_cast<Index>(own.size());
  split.global = ranks.sum<Size>(split.owned);
  shared = whole.halo.shared.begin();
  for (const auto [rank, count] : whole.halo.readers) {
    split.halo.shared.insert(split.halo.shared.end(), shared, shared + count);
    for (const Copy& copy : asked[rank]) split.halo.shared.push_back(whole.owned + place_of(copy, own));
    split.halo.readers.push_back({rank, count + static_cast<Index>(asked[rank].size())});
    shared += count;
  }

  if (wants_ids) split.global_ids = global_ids(ranks, whole, own, split.halo);

  split.element_nodes = whole.element_nodes;
  for (Index& node : split.element_nodes) {
    if (node >= whole.owned) node = split.owned + ghost_numbers[node - whole.owned];
  }
  for (const Size place : places) {
    const Copy copy = copy_at(place);
    split.element_nodes[place] = copy.node < whole.owned ? whole.owned + place_of(copy, own)
                                                         : split.owned + copy_numbers[place_of(copy, ghosts)];
  }
  std::map<Index, int> turns;
  for (std::size_t place = 0; !whole.turned.empty() && place < whole.element_nodes.size(); ++place) {
    if (const int turn = whole.turn_of(whole.element_nodes[place])) turns[split.element_nodes[place]] = turn;
  }
  for (const auto& [node, turn] : turns) split.turned.push_back({node, turn});
  std::vector<Index> border;
  for (Index i = 0; i < std::ssize(own); ++i) {
    if (i == 0 || own[i].node != own[i - 1].node) border.push_back(static_cast<Index>(own[i].node));
    border.push_back(whole.owned + i);
  }
  return {std::move(split), std::move(border)};
}

}  // namespace kiln::internal
