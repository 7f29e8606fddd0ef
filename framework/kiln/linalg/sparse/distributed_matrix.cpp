#include "kiln/linalg/sparse/distributed_matrix.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::internal {
namespace {

using Address = KnownNodes::Address;
template <class T>
using ByRank = std::vector<std::vector<T>>;

sparse::Rows on_host(const BlockMatrix& matrix) {
  return {matrix.starts.read().data(), matrix.indices.read().data(), matrix.values.read().data(), matrix.height,
          matrix.width};
}

// Gives a matrix that has only its sizes these rows, whose entries are to be set on the host.
void allocate_rows(const Runtime& runtime, std::vector<Size> lengths, BlockMatrix& matrix) {
  lengths.push_back(0);
  matrix.starts = {runtime.device(), lengths, "sparse matrix"};
  allocate_entries(runtime, matrix);
}

std::vector<Size> order_of(const std::vector<GlobalIndex>& ids) {
  std::vector<Size> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Size i) { return ids[i]; });
  return order;
}

// The ranks that own some ids. The rank whose number an id leaves as a remainder keeps the record.
std::unordered_map<GlobalIndex, Size> owners_of(const Communicator& ranks, const std::vector<GlobalIndex>& own,
                                                const std::vector<GlobalIndex>& others) {
  ByRank<GlobalIndex> told(ranks.size()), asked(ranks.size());
  for (const GlobalIndex id : own) told[id % ranks.size()].push_back(id);
  for (const GlobalIndex id : others) asked[id % ranks.size()].push_back(id);
  told = ranks.all_to_all(told);
  ByRank<Size> replies = ranks.all_to_all(asked);
  std::vector<std::pair<GlobalIndex, Size>> record;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const GlobalIndex id : told[rank]) record.emplace_back(id, rank);
  }
  std::ranges::sort(record);
  for (std::vector<Size>& reply : replies) {
    for (Size& entry : reply) entry = std::ranges::lower_bound(record, std::pair(entry, Size{0}))->second;
  }
  replies = ranks.all_to_all(replies);
  std::unordered_map<GlobalIndex, Size> owners;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (std::size_t i = 0; i < asked[rank].size(); ++i) owners[asked[rank][i]] = replies[rank][i];
  }
  return owners;
}

}  // namespace

DistributedMatrix in_blocks(const Runtime& runtime, const SparseMatrix& matrix, int size, std::vector<Index>& places) {
  const Communicator& ranks = runtime.communicator();
  const std::vector<Size> rows = order_of(matrix.row_ids);
  const Size nodes = std::ssize(rows) / size;
  places.resize(rows.size());
  for (Index place = 0; place < std::ssize(rows); ++place) places[rows[place]] = place;

  std::vector<GlobalIndex> own(nodes), columns, others;
  std::vector<Size> lengths(nodes);
  for (Size node = 0; node < nodes; ++node) {
    own[node] = matrix.row_ids[rows[node * size]] / size;
    const auto first = std::ssize(columns);
    for (const Size row : std::span(rows).subspan(node * size, size)) {
      for (Size k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k)
        columns.push_back(matrix.columns[k] / size);
    }
    std::sort(columns.begin() + first, columns.end());
    columns.erase(std::unique(columns.begin() + first, columns.end()), columns.end());
    lengths[node] = std::ssize(columns) - first;
  }
  std::ranges::copy_if(columns, std::back_inserter(others),
                       [&](GlobalIndex id) { return !std::ranges::binary_search(own, id); });
  std::ranges::sort(others);
  others.erase(std::unique(others.begin(), others.end()), others.end());
  const auto owners = owners_of(ranks, own, others);

  DistributedMatrix result{{nodes, nodes + std::ssize(others), size, size}, {ranks, std::move(own)}};
  allocate_rows(runtime, lengths, result.local);
  std::ranges::transform(columns, result.local.indices.write().begin(), [&](GlobalIndex id) {
    const auto owner = owners.find(id);
    return result.columns.number_of({id, owner == owners.end() ? ranks.rank() : owner->second});
  });
  const std::span<const Size> starts = result.local.starts.read();
  const std::span<double> values = result.local.values.write();
  std::ranges::fill(values, 0);
  for (Size place = 0; place < std::ssize(rows); ++place) {
    Size entry = starts[place / size];
    for (Size k = matrix.row_starts[rows[place]]; k < matrix.row_starts[rows[place] + 1]; ++k) {
      while (columns[entry] != matrix.columns[k] / size) ++entry;
      values[(entry * size + place % size) * size + matrix.columns[k] % size] = matrix.values[k];
    }
  }
  return result;
}

DistributedMatrix with_ghost_rows(const Runtime& runtime, DistributedMatrix matrix, const GhostLinks& rows) {
  if (!matrix.columns.is_distributed()) return matrix;
  const Communicator& ranks = matrix.columns.ranks();
  const sparse::Rows mine = on_host(matrix.local);
  const Size size = Size{mine.height} * mine.width;
  ByRank<Size> lengths(ranks.size());
  ByRank<Address> columns(ranks.size());
  ByRank<double> values(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const Index row : rows.wanted()[rank]) lengths[rank].push_back(mine.starts[row + 1] - mine.starts[row]);
    values[rank].reserve(std::reduce(lengths[rank].begin(), lengths[rank].end()) * size);
    for (const Index row : rows.wanted()[rank]) {
      for (Size k = mine.starts[row]; k < mine.starts[row + 1]; ++k)
        columns[rank].push_back(matrix.columns.address_of(mine.columns[k]));
      values[rank].insert(values[rank].end(), mine.block(mine.starts[row]), mine.block(mine.starts[row + 1]));
    }
  }
  lengths = ranks.all_to_all(lengths);
  columns = ranks.all_to_all(columns);
  values = ranks.all_to_all(values);

  std::vector<Size> all_lengths(rows.known());
  for (Size row = 0; row < matrix.local.rows; ++row) all_lengths[row] = mine.starts[row + 1] - mine.starts[row];
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (std::size_t i = 0; i < lengths[rank].size(); ++i) all_lengths[rows.ghosts()[rank][i]] = lengths[rank][i];
  }
  BlockMatrix all{rows.known(), 0, mine.height, mine.width};
  allocate_rows(runtime, all_lengths, all);
  const std::span<const Size> starts = all.starts.read();
  Index* indices = all.indices.write().data();
  double* numbers = all.values.write().data();
  std::copy_n(mine.columns, matrix.local.entries(), indices);
  std::copy_n(mine.values, matrix.local.values.size(), numbers);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    Size next = 0;
    for (const Index row : rows.ghosts()[rank]) {
      std::copy_n(values[rank].data() + next * size, all_lengths[row] * size, numbers + starts[row] * size);
      for (Size k = starts[row]; k < starts[row + 1]; ++k) indices[k] = matrix.columns.number_of(columns[rank][next++]);
    }
  }
  all.columns = matrix.columns.size();
  return {std::move(all), std::move(matrix.columns)};
}

DistributedMatrix compacted(DistributedMatrix matrix) {
  if (!matrix.columns.is_distributed()) return matrix;
  KnownNodes used = matrix.columns.without_ghosts();
  for (Index& column : matrix.local.indices.modify()) {
    if (column >= used.owned()) column = used.number_of(matrix.columns.address_of(column));
  }
  matrix.local.columns = used.size();
  return {std::move(matrix.local), std::move(used)};
}

DistributedMatrix transposed(const Runtime& runtime, const DistributedMatrix& matrix, const KnownNodes& rows) {
  if (!rows.is_distributed()) return DistributedMatrix::whole(transposed(runtime, matrix.local));
  const Communicator& ranks = rows.ranks();
  const sparse::Rows mine = on_host(matrix.local);
  const Size size = Size{mine.height} * mine.width;
  struct Entry {
    Index row, column;  // In the transpose.
    const double* block;
  };
  std::vector<Entry> entries;
  ByRank<std::array<GlobalIndex, 2>> sent(ranks.size());
  ByRank<double> values(ranks.size());
  for (Index row = 0; row < matrix.local.rows; ++row) {
    for (Size k = mine.starts[row]; k < mine.starts[row + 1]; ++k) {
      const Address column = matrix.columns.address_of(mine.columns[k]);
      if (column.rank == ranks.rank()) {
        entries.push_back({mine.columns[k], row, mine.block(k)});
      } else {
        sent[column.rank].push_back({column.id, rows.address_of(row).id});
        values[column.rank].insert(values[column.rank].end(), mine.block(k), mine.block(k + 1));
      }
    }
  }
  sent = ranks.all_to_all(sent);
  values = ranks.all_to_all(values);
  KnownNodes new_rows = matrix.columns.without_ghosts(), new_columns = rows.without_ghosts();
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const double* block = values[rank].data();
    for (const auto [row, column] : sent[rank]) {
      entries.push_back({new_rows.number_of({row, ranks.rank()}), new_columns.number_of({column, rank}), block});
      block += size;
    }
  }
  std::ranges::sort(entries, {},
                    [&](const Entry& entry) { return std::pair(entry.row, new_columns.address_of(entry.column).id); });

  std::vector<Size> lengths(new_rows.owned());
  for (const Entry& entry : entries) ++lengths[entry.row];
  BlockMatrix result{new_rows.owned(), new_columns.size(), mine.width, mine.height};
  allocate_rows(runtime, lengths, result);
  std::ranges::transform(entries, result.indices.write().begin(), &Entry::column);
  double* to = result.values.write().data();
  for (const Entry& entry : entries) {
    for (int c = 0; c < mine.width; ++c) {
      for (int r = 0; r < mine.height; ++r) *to++ = entry.block[r * mine.width + c];
    }
  }
  return {std::move(result), std::move(new_columns)};
}

DistributedMatrix product(const Runtime& runtime, const BlockMatrix& a, const GhostLinks& links, DistributedMatrix b) {
  b = with_ghost_rows(runtime, std::move(b), links);
  return {product(runtime, a, b.local), std::move(b.columns)};
}

Gathering::Gathering(const KnownNodes& nodes) : ranks_(nodes.ranks()), ids_(nodes.owned()) {
  for (Size node = 0; node < nodes.owned(); ++node) ids_[node] = nodes.address_of(node).id;
  ids_ = ranks_.all_gather(ids_);
  sources_ = order_of(ids_);
  std::ranges::sort(ids_);
}

Index Gathering::number_of(GlobalIndex id) const {
  return static_cast<Index>(std::ranges::lower_bound(ids_, id) - ids_.begin());
}

BlockMatrix Gathering::matrix(const Runtime& runtime, const BlockMatrix& mine, const KnownNodes& nodes) const {
  const sparse::Rows own = on_host(mine);
  const Size size = Size{own.height} * own.width, before = ranks_.sum_before(mine.entries());
  std::vector<std::array<Size, 2>> ranges(mine.rows);
  for (Size row = 0; row < mine.rows; ++row)
    ranges[row] = {before + own.starts[row], own.starts[row + 1] - own.starts[row]};
  std::vector<Index> columns(mine.entries());
  for (Size k = 0; k < std::ssize(columns); ++k) columns[k] = number_of(nodes.address_of(own.columns[k]).id);
  ranges = ranks_.all_gather(ranges);
  columns = ranks_.all_gather(columns);
  const std::vector<double> values = ranks_.all_gather(std::vector(own.values, own.values + mine.values.size()));

  std::vector<Size> lengths(sources_.size());
  std::ranges::transform(sources_, lengths.begin(), [&](Size source) { return ranges[source][1]; });
  BlockMatrix all{std::ssize(ids_), std::ssize(ids_), own.height, own.width};
  allocate_rows(runtime, lengths, all);
  Index* indices = all.indices.write().data();
  double* numbers = all.values.write().data();
  for (const Size source : sources_) {
    const auto [first, length] = ranges[source];
    indices = std::copy_n(columns.data() + first, length, indices);
    numbers = std::copy_n(values.data() + first * size, length * size, numbers);
  }
  return all;
}

}  // namespace kiln::internal
