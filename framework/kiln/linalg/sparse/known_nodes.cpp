#include "kiln/linalg/sparse/known_nodes.hpp"

#include <algorithm>

namespace kiln::internal {

KnownNodes::KnownNodes(const Communicator& ranks, std::vector<GlobalIndex> own_ids)
    : ranks_(ranks),
      owned_(std::ssize(own_ids)),
      total_(ranks.sum(owned_)),
      own_ids_(std::make_shared<const std::vector<GlobalIndex>>(std::move(own_ids))) {}

Index KnownNodes::number_of(const Address& node) {
  if (node.rank == ranks_->rank())
    return static_cast<Index>(std::ranges::lower_bound(*own_ids_, node.id) - own_ids_->begin());
  const auto [at, is_new] = ghost_numbers_.try_emplace(node.id, static_cast<Index>(size()));
  if (is_new) ghosts_.push_back(node);
  return at->second;
}

KnownNodes::Address KnownNodes::address_of(Size number) const {
  return number < owned_ ? Address{(*own_ids_)[number], ranks_->rank()} : ghosts_[number - owned_];
}

Array<GlobalIndex> KnownNodes::ids(const Device& device) const {
  if (!ranks_) return {};
  std::vector<GlobalIndex> all(size());
  for (Size number = 0; number < size(); ++number) all[number] = address_of(number).id;
  return {device, all, "node ids"};
}

KnownNodes KnownNodes::without_ghosts() const {
  KnownNodes own(owned_);
  own.ranks_ = ranks_;
  own.total_ = total_;
  own.own_ids_ = own_ids_;
  return own;
}

KnownNodes KnownNodes::subset(const Array<int>& entries, Size count) const {
  if (!ranks_) return KnownNodes(count);
  std::vector<GlobalIndex> chosen;
  chosen.reserve(count);
  const std::span<const int> on_host = entries.read();
  for (Size node = 0; node < owned_; ++node) {
    if (on_host[node] >= 0) chosen.push_back((*own_ids_)[node]);
  }
  return {*ranks_, std::move(chosen)};
}

GhostLinks::GhostLinks(const KnownNodes& nodes) : known_(nodes.size()) {
  if (!nodes.is_distributed()) return;
  const Communicator& ranks = ranks_.emplace(nodes.ranks());
  ghosts_ = wanted_ = Lists(ranks.size());
  std::vector<std::vector<KnownNodes::Address>> asked(ranks.size());
  for (auto number = static_cast<Index>(nodes.owned()); number < nodes.size(); ++number) {
    const KnownNodes::Address ghost = nodes.address_of(number);
    ghosts_[ghost.rank].push_back(number);
    asked[ghost.rank].push_back(ghost);
  }
  asked = ranks.all_to_all(asked);
  KnownNodes own = nodes.without_ghosts();
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const KnownNodes::Address& node : asked[rank]) wanted_[rank].push_back(own.number_of(node));
  }
}

void GhostLinks::update_numbers(Array<int>& numbers, KnownNodes& of) const {
  if (!ranks_) return;
  using Address = KnownNodes::Address;
  const std::span<int> all = numbers.modify();
  send<Address>(
      wanted_, ghosts_, 1, [&](Size at) { return all[at] < 0 ? Address{-1, -1} : of.address_of(all[at]); },
      [&](Size at, const Address& node) { all[at] = node.id < 0 ? -1 : of.number_of(node); });
}

}  // namespace kiln::internal
