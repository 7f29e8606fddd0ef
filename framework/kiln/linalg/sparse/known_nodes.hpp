// The rows or columns of a sparse matrix that is spread over ranks. A node is a row or column of blocks.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/device/array.hpp"

namespace kiln::internal {

/// Numbers the nodes that one rank knows: its own by ascending id, and then ghosts, in the order in which it met them.
/// Ids may have gaps, and do not depend on the partition.
class KnownNodes {
 public:
  struct Address {
    GlobalIndex id;
    Size rank;
  };

  /// Of a matrix that this rank holds whole. Ids are then the nodes' numbers, and nothing is ever sent.
  explicit KnownNodes(Size count = 0) : owned_(count), total_(count) {}
  /// Collective.
  KnownNodes(const Communicator& ranks, std::vector<GlobalIndex> own_ids);

  bool is_distributed() const { return ranks_.has_value(); }
  const Communicator& ranks() const { return *ranks_; }
  Size owned() const { return owned_; }
  Size size() const { return owned_ + std::ssize(ghosts_); }
  /// On all ranks.
  GlobalIndex total() const { return total_; }
  /// Whether any rank that has a share says so.
  bool any(bool value) const { return ranks_ ? ranks_->any(value) : value; }

  /// A node that is new becomes a ghost.
  Index number_of(const Address& node);
  Address address_of(Size number) const;
  /// [node], or empty if they are the numbers.
  Array<GlobalIndex> ids(const Device& device) const;

  KnownNodes without_ghosts() const;
  /// The `count` own nodes whose entry is not negative, with their ids. Collective.
  KnownNodes subset(const Array<int>& entries, Size count) const;

 private:
  std::optional<Communicator> ranks_;
  Size owned_;
  GlobalIndex total_;
  std::shared_ptr<const std::vector<GlobalIndex>> own_ids_;
  std::vector<Address> ghosts_;
  std::unordered_map<GlobalIndex, Index> ghost_numbers_;
};

/// Moves values between ghosts and their owners during a set-up, through the host. Everything here is collective.
class GhostLinks {
 public:
  /// [rank]
  using Lists = std::vector<std::vector<Index>>;

  explicit GhostLinks(const KnownNodes& nodes);

  Size known() const { return known_; }
  /// This rank's ghosts by their owners, and its own nodes by the ranks that have them as ghosts, in the same order.
  const Lists& ghosts() const { return ghosts_; }
  const Lists& wanted() const { return wanted_; }

  /// Gives ghosts their owners' values.
  template <class T>
  void update(Array<T>& values, Size width = 1) const {
    if (!ranks_) return;
    const std::span<T> all = values.modify();
    send<T>(wanted_, ghosts_, width, [&](Size at) { return all[at]; }, [&](Size at, T value) { all[at] = value; });
  }

  /// The same from an array that has only own nodes.
  template <class T>
  Array<T> extended(const Device& device, const Array<T>& own, Size width = 1) const {
    if (!ranks_) return own.share();
    Array<T> all(device, known_ * width, "values at ghosts");
    std::ranges::copy(own.read(), all.write().begin());
    update(all, width);
    return all;
  }

  /// The same for numbers of other nodes, or -1. Those that are new to this rank are added.
  void update_numbers(Array<int>& numbers, KnownNodes& of) const;

  /// Sets each own value to combine(value, ghost's value) for all its ghosts, and then updates these.
  template <class Combine>
  void merge(Array<int>& values, const Combine& combine) const {
    if (!ranks_) return;
    const std::span<int> all = values.modify();
    send<int>(
        ghosts_, wanted_, 1, [&](Size at) { return all[at]; },
        [&](Size at, int value) { all[at] = combine(all[at], value); });
    update(values);
  }

 private:
  template <class T>
  void send(const Lists& from, const Lists& to, Size width, const auto& get, const auto& put) const {
    std::vector<std::vector<T>> messages(from.size());
    for (std::size_t rank = 0; rank < from.size(); ++rank) {
      for (const Index node : from[rank]) {
        for (Size k = 0; k < width; ++k) messages[rank].push_back(get(node * width + k));
      }
    }
    messages = ranks_->all_to_all(messages);
    for (std::size_t rank = 0; rank < to.size(); ++rank) {
      auto value = messages[rank].begin();
      for (const Index node : to[rank]) {
        for (Size k = 0; k < width; ++k) put(node * width + k, *value++);
      }
    }
  }

  std::optional<Communicator> ranks_;
  Size known_;
  Lists ghosts_, wanted_;
};

}  // namespace kiln::internal
