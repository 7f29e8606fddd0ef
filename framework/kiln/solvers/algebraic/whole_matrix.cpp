#include "kiln/solvers/algebraic/whole_matrix.hpp"

#include <utility>

namespace kiln::internal {
namespace {

// All ranks' rows, in the order of the ranks.
SparseMatrix gathered(const Communicator& ranks, const SparseMatrix& mine) {
  const Size before = ranks.sum_before(std::ssize(mine.values));
  std::vector<Size> ends(mine.row_starts.begin() + 1, mine.row_starts.end());
  for (Size& end : ends) end += before;
  SparseMatrix all{.row_starts = ranks.all_gather(ends),
                   .columns = ranks.all_gather(mine.columns),
                   .values = ranks.all_gather(mine.values)};
  all.row_starts.insert(all.row_starts.begin(), 0);
  return all;
}

// sources[id] is the place of that row among all.
LocalMatrix in_global_order(const SparseMatrix& all, const std::vector<Index>& sources) {
  LocalMatrix whole{.width = static_cast<Index>(sources.size())};
  whole.columns.reserve(all.columns.size());
  whole.values.reserve(all.values.size());
  for (const Index source : sources) {
    const Size first = all.row_starts[source], end = all.row_starts[source + 1];
    whole.columns.insert(whole.columns.end(), all.columns.begin() + first, all.columns.begin() + end);
    whole.values.insert(whole.values.end(), all.values.begin() + first, all.values.begin() + end);
    whole.row_starts.push_back(std::ssize(whole.columns));
  }
  return whole;
}

}  // namespace

WholeMatrix whole_matrix(const Communicator& ranks, const SparseMatrix& mine) {
  std::vector<Index> sources(mine.global_rows);
  Index place = 0;
  for (const GlobalIndex id : ranks.all_gather(mine.row_ids)) sources[id] = place++;
  LocalMatrix matrix =
      ranks.size() == 1 ? in_global_order(mine, sources) : in_global_order(gathered(ranks, mine), sources);
  return {std::move(matrix), std::move(sources)};
}

}  // namespace kiln::internal
