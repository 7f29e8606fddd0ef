#pragma once

#include <mpi.h>

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln {

/// A group of ranks: a cheap, shared handle. Every function but rank, size and handle is collective.
class Communicator {
 public:
  /// Duplicates the communicator, so that Kiln's messages never meet the caller's. Starts MPI unless it runs already,
  /// and only then finalises it, when the program ends.
  explicit Communicator(MPI_Comm parent = MPI_COMM_WORLD);

  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm handle() const { return *handle_; }

  /// The ranks that give the same colour, in their present order.
  Communicator split(int colour) const;
  /// The ranks on this rank's node.
  Communicator node() const;

  void barrier() const;

  template <class T>
  T sum(T value) const {
    return reduced(value, MPI_SUM);
  }
  template <class T>
  T min(T value) const {
    return reduced(value, MPI_MIN);
  }
  template <class T>
  T max(T value) const {
    return reduced(value, MPI_MAX);
  }
  bool any(bool value) const { return max(value ? 1 : 0) == 1; }
  bool all(bool value) const { return !any(!value); }

  /// Combines the values entry by entry, in place. T is int, unsigned, Size or double.
  template <class T>
  void reduce(std::span<T> values, MPI_Op operation) const;

  /// The sum over lower ranks.
  Size sum_before(Size value) const;

  /// Gives every rank the root's string or vector.
  template <class Container>
  void broadcast(Container& items, int root = 0) const {
    auto count = static_cast<Size>(items.size());
    broadcast_bytes(&count, sizeof count, root);
    items.resize(count);
    broadcast_bytes(items.data(), count * sizeof(items[0]), root);
  }

  /// All ranks' items, in rank order.
  template <class T>
  std::vector<T> all_gather(const std::vector<T>& mine) const {
    const std::vector<int> counts = all_counts(mine.size());
    std::vector<T> all(total(counts));
    all_gather_items(mine.data(), all.data(), counts, sizeof(T));
    return all;
  }

  /// Sends outgoing[r] to rank r. Entry r of the result came from rank r.
  template <class T>
  std::vector<std::vector<T>> all_to_all(const std::vector<std::vector<T>>& outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<std::span<const std::byte>> sends;
    sends.reserve(size_);
    for (const auto& items : outgoing) sends.push_back(std::as_bytes(std::span(items)));
    const std::vector<Size> bytes = incoming_bytes(sends);
    std::vector<std::vector<T>> incoming(size_);
    std::vector<std::span<std::byte>> receives(size_);
    for (int r = 0; r < size_; ++r) {
      incoming[r].resize(bytes[r] / sizeof(T));
      receives[r] = std::as_writable_bytes(std::span(incoming[r]));
    }
    exchange_bytes(sends, receives);
    return incoming;
  }

  /// Runs work that does not communicate. If it throws on any rank, all ranks throw the lowest such rank's error.
  template <class Work>
  void agree(const Work& work) const {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    share_failure(failure);
  }

 private:
  struct Adopt {};
  Communicator(Adopt, MPI_Comm handle);

  template <class T>
  T reduced(T value, MPI_Op operation) const {
    reduce(std::span(&value, 1), operation);
    return value;
  }
  static Size total(const std::vector<int>& counts);
  std::vector<int> all_counts(Size mine) const;
  void all_gather_items(const void* mine, void* all, const std::vector<int>& counts, int item_bytes) const;
  void broadcast_bytes(void* data, Size bytes, int root) const;
  std::vector<Size> incoming_bytes(const std::vector<std::span<const std::byte>>& sends) const;
  void exchange_bytes(const std::vector<std::span<const std::byte>>& sends,
                      const std::vector<std::span<std::byte>>& receives) const;
  void share_failure(const std::exception_ptr& failure) const;

  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0, size_ = 1;
};

}  // namespace kiln
