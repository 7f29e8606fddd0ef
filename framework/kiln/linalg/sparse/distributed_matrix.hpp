// Sparse matrices whose rows are shared out among ranks. Products are made on the device, and rows travel through the
// host. The order of a row's entries never depends on the partition, so neither do the bits of any result.
//
// Everything here is collective, unless one rank holds the matrix whole.
#pragma once

#include <vector>

#include "kiln/linalg/sparse/block_matrix.hpp"
#include "kiln/linalg/sparse/known_nodes.hpp"
#include "kiln/linalg/sparse_matrix.hpp"

namespace kiln::internal {

struct DistributedMatrix {
  static DistributedMatrix whole(BlockMatrix matrix) {
    const KnownNodes columns(matrix.columns);
    return {std::move(matrix), columns};
  }

  DistributedMatrix share() const { return {local.share(), columns}; }

  BlockMatrix local;
  KnownNodes columns;
};

/// From a square matrix, whose row ids make up whole blocks of this size on each rank. `places` becomes [its row]: the
/// new row of numbers.
DistributedMatrix in_blocks(const Runtime& runtime, const SparseMatrix& matrix, int size, std::vector<Index>& places);

/// Adds the rows of the ghosts that the links have. Columns keep their numbers.
DistributedMatrix with_ghost_rows(const Runtime& runtime, DistributedMatrix matrix, const GhostLinks& rows);

/// Drops the columns that are ghosts and have no entry.
DistributedMatrix compacted(DistributedMatrix matrix);

/// `rows` are the matrix's.
DistributedMatrix transposed(const Runtime& runtime, const DistributedMatrix& matrix, const KnownNodes& rows);

/// The links are those of a's columns.
DistributedMatrix product(const Runtime& runtime, const BlockMatrix& a, const GhostLinks& links, DistributedMatrix b);

/// Gives every rank all nodes of a square matrix, in the order of their ids.
class Gathering {
 public:
  explicit Gathering(const KnownNodes& nodes);

  BlockMatrix matrix(const Runtime& runtime, const BlockMatrix& mine, const KnownNodes& nodes) const;

  /// From [own node][width].
  template <class T>
  Array<T> values(const Device& device, const Array<T>& mine) const {
    const std::vector<T> by_rank = ranks_.all_gather(std::vector(mine.read().begin(), mine.read().end()));
    const Size width = std::ssize(by_rank) / std::ssize(sources_);
    std::vector<T> ordered;
    ordered.reserve(by_rank.size());
    for (const Size source : sources_)
      ordered.insert(ordered.end(), by_rank.data() + source * width, by_rank.data() + (source + 1) * width);
    return {device, ordered, "gathered values"};
  }

  /// The number that a node gets.
  Index number_of(GlobalIndex id) const;

 private:
  Communicator ranks_;
  std::vector<GlobalIndex> ids_;  ///< Ascending.
  std::vector<Size> sources_;     ///< [node]: its place among all ranks' nodes, taken rank after rank.
};

}  // namespace kiln::internal
