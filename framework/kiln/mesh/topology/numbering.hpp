#pragma once

#include <optional>
#include <vector>

#include "kiln/comm/halo_plan.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln::internal {

/// A node at which elements see a vector through one of the mesh's turns.
struct TurnedNode {
  Index node;
  int turn;
};

/// The nodes of continuous elements of one degree.
///
/// A node belongs to the element that owns its entity, and to that element's rank. A rank numbers its own nodes element
/// by element, with x fastest, which keeps gathers local; its ghosts follow. A node that is seen across a rotating link
/// has a ghost for each rotation, even on its own rank.
struct Numbering {
  Index owned = 0, ghosts = 0;
  GlobalIndex global = 0;
  Size width = 0;                       ///< The nodes of the largest element.
  std::vector<Index> element_nodes;     ///< [element][width], with x fastest. See pad_row.
  std::vector<GlobalIndex> global_ids;  ///< [owned + ghosts], from 0 to global - 1 whatever the partition.
  /// Without ghosts, the nodes of element e lie below e * owned / elements + lead.
  std::optional<Index> lead;
  HaloPlan halo;
  std::vector<TurnedNode> turned;  ///< Ascending. Own nodes among them lie on an axis.

  /// Whether it is that of number_nodes, and not one that was made from it or given.
  bool is_by_owner() const { return lead.has_value(); }
  const Index* of_element(Size element) const { return element_nodes.data() + element * width; }
  int turn_of(Index node) const;
};

/// Collective.
Numbering number_nodes(const Mesh& mesh, int degree);

/// From marks on own nodes and ghosts to marks on own nodes. Collective.
void mark_owners(const Communicator& comm, const Numbering& numbering, std::vector<char>& marks);

/// This rank's own nodes that lie on the group, ascending, also where only another rank holds the part. Collective.
std::vector<Index> nodes_on(const Mesh& mesh, int degree, const Numbering& numbering, const Group& group);

/// Where this rank's own nodes lie: [dimension][owned].
std::vector<double> node_coordinates(const Mesh& mesh, int degree, const Numbering& numbering);

/// Extends host values of this rank's own nodes, [owned][width], by those of its ghosts. Collective.
template <class T>
void append_ghost_values(const Communicator& comm, const HaloPlan& halo, Size width, std::vector<T>& values) {
  std::vector<std::vector<T>> outgoing(comm.size());
  auto shared = halo.shared.begin();
  for (const auto [rank, count] : halo.readers) {
    for (const auto end = shared + count; shared != end; ++shared) {
      outgoing[rank].insert(outgoing[rank].end(), &values[*shared * width], &values[*shared * width] + width);
    }
  }
  const auto incoming = comm.all_to_all(outgoing);
  Size total = std::ssize(values);
  for (const auto& from_rank : incoming) total += std::ssize(from_rank);
  values.reserve(total);
  for (const auto& from_rank : incoming) values.insert(values.end(), from_rank.begin(), from_rank.end());
}

}  // namespace kiln::internal
