#include "kiln/operator/assembly/turned_matrices.hpp"

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/space/node_turns.hpp"

namespace kiln::internal {
namespace {

// Calls visit(item, node, turn) at each turned node of one side, where turn(first, stride) turns its components.
template <class Visit>
void visit_turned(const Space& space, const std::vector<Index>& nodes, Size per_item, const Visit& visit) {
  if (!space.turns()) return;
  const std::vector<double> matrices = turn_matrices(space);
  for (Size place = 0; place < std::ssize(nodes); ++place) {
    const int turn = space.numbering().turn_of(nodes[place]);
    if (turn == 0) continue;
    visit(place / per_item, place % per_item, [&](double& first, Size stride) {
      kernel::TurnNodes<double>{{&first, nullptr, 1, stride}, &turn, matrices.data(), space.components(), true}(0);
    });
  }
}

// The rows of a rank's ghosts of its own nodes are not sent, or their order in a sum would depend on the partition.
void keep_own_rows(std::vector<Index>& rows, const Space& space) {
  const Numbering& numbering = space.numbering();
  const int rank = space.runtime().communicator().rank();
  Index first_ghost = numbering.owned, first_shared = 0, count = 0;
  for (const HaloPlan::Peer& owner : numbering.halo.owners) {
    if (owner.rank < rank) first_ghost += owner.count;
    if (owner.rank == rank) count = owner.count;
  }
  if (count == 0) return;
  for (const HaloPlan::Peer& reader : numbering.halo.readers) first_shared += reader.rank < rank ? reader.count : 0;
  for (Index& row : rows) {
    if (row >= first_ghost && row < first_ghost + count) row = numbering.halo.shared[first_shared + row - first_ghost];
  }
}

}  // namespace

void turn_to_stored(ElementMatrices& matrices, const Space& rows, const Space& columns) {
  const Size stride = matrices.column_stride();
  visit_turned(rows, matrices.rows, matrices.row_nodes, [&](Size item, Size node, const auto& turn) {
    for (Size at = matrices.start(item, node, 0); at < std::ssize(matrices.values); at += stride) {
      turn(matrices.values[at], matrices.row_nodes * matrices.interleave);
    }
  });
  visit_turned(columns, matrices.columns, matrices.column_nodes, [&](Size item, Size node, const auto& turn) {
    for (Size row = 0; row < matrices.height; ++row) {
      turn(matrices.values[node * stride + matrices.start(item, row, 0)], matrices.column_nodes * stride);
    }
  });
  keep_own_rows(matrices.rows, rows);
}

}  // namespace kiln::internal
