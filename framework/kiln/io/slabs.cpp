#include "kiln/io/slabs.hpp"

namespace kiln::internal {

Slab Slab::of(const Communicator& ranks, GlobalIndex total) {
  const Size share = divide_up(total, ranks.size());
  const GlobalIndex first = std::min(total, ranks.rank() * share);
  return {total, first, std::min(share, total - first)};
}

Redistribution::Redistribution(const Communicator& ranks, GlobalIndex total, std::span<const GlobalIndex> ids)
    : ranks_(ranks), slab_(Slab::of(ranks, total)), listed_(std::ssize(ids)), listed_rows_(ranks.size()) {
  const auto is_gap = [](GlobalIndex id, GlobalIndex next) { return next != id + 1; };
  is_in_place_ = ranks.all(listed_ == slab_.rows && (ids.empty() || ids.front() == slab_.first) &&
                           std::ranges::adjacent_find(ids, is_gap) == ids.end());
  if (is_in_place_) return;
  const Size share = divide_up(total, ranks.size());
  Routes wanted(ranks.size());
  for (Size row = 0; row < listed_; ++row) {
    listed_rows_[ids[row] / share].push_back(row);
    wanted[ids[row] / share].push_back(ids[row] % share);
  }
  slab_rows_ = ranks.all_to_all(wanted);
}

}  // namespace kiln::internal
