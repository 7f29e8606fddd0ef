#include "kiln/mesh/partition/redistribute.hpp"

#include <algorithm>

#include "kiln/mesh/partition/element_values.hpp"
#include "kiln/mesh/partition/partition.hpp"

namespace kiln::internal {
namespace {

// Carries a row of values for each element to the element's new rank and place.
class Migration {
 public:
  Migration(const MeshData& from, const std::vector<int>& destinations) : comm_(from.comm), leaving_(comm_.size()) {
    for (Index e = 0; e < from.elements; ++e) leaving_[destinations[e]].push_back(e);
    for (const auto& from_rank : send<GlobalIndex>(1, [&](Index e, Size) { return from.ids[e][0]; })) {
      for (const GlobalIndex id : from_rank) arrivals_.emplace_back(id, static_cast<Index>(arrivals_.size()));
    }
    std::ranges::sort(arrivals_);
    places_.resize(arrivals_.size());
    for (Index place = 0; place < size(); ++place) places_[arrivals_[place].second] = place;
  }

  Index size() const { return static_cast<Index>(places_.size()); }
  GlobalIndex id(Index place) const { return arrivals_[place].first; }

  // Calls put(new element, column, get(old element, column)).
  template <class T, class Get, class Put>
  void migrate(Size width, const Get& get, const Put& put) const {
    auto place = places_.begin();
    for (const std::vector<T>& values : send<T>(width, get)) {
      for (auto value = values.begin(); value != values.end(); ++place) {
        for (Size column = 0; column < width; ++column) put(*place, column, *value++);
      }
    }
  }

  template <class T>
  void migrate(const HostRows<T>& from, HostRows<T>& to) const {
    migrate<T>(
        to.width(), [&](Index e, Size column) { return from[e][column]; },
        [&](Index e, Size column, T value) { to[e][column] = value; });
  }

 private:
  template <class T, class Get>
  std::vector<std::vector<T>> send(Size width, const Get& get) const {
    std::vector<std::vector<T>> outgoing(comm_.size());
    for (int rank = 0; rank < comm_.size(); ++rank) {
      outgoing[rank].reserve(leaving_[rank].size() * width);
      for (const Index e : leaving_[rank]) {
        for (Size column = 0; column < width; ++column) outgoing[rank].push_back(get(e, column));
      }
    }
    return comm_.all_to_all(outgoing);
  }

  Communicator comm_;
  std::vector<std::vector<Index>> leaving_;              // [rank]
  std::vector<std::pair<GlobalIndex, Index>> arrivals_;  // By id, each with its position in the messages.
  std::vector<Index> places_;                            // The new element of each position in the messages.
};

// Of the elements and then the ghosts: id * ranks + new rank.
std::vector<Size> new_addresses(const MeshData& from, const std::vector<int>& destinations) {
  const Size ranks = from.comm.size();
  std::vector<Size> addresses;
  addresses.reserve(from.elements + from.ghosts.size());
  for (Index e = 0; e < from.elements; ++e) addresses.push_back(from.ids[e][0] * ranks + destinations[e]);
  append_ghost_elements(from, addresses);
  return addresses;
}

void move_groups(const MeshData& from, const std::vector<int>& destinations, MeshData& to) {
  struct Member {
    GlobalIndex id;
    int entity, group;
  };
  constexpr int outer = -1;
  std::vector<std::vector<Member>> outgoing(from.comm.size());
  for (int g = outer; g < std::ssize(from.groups); ++g) {
    for (const auto [element, entity] : (g == outer ? from.outer_faces : from.groups[g]).parts) {
      outgoing[destinations[element]].push_back({from.ids[element][0], entity, g});
    }
  }
  for (const auto& from_rank : from.comm.all_to_all(outgoing)) {
    for (const auto [id, entity, g] : from_rank) {
      (g == outer ? to.outer_faces : to.groups[g]).parts.push_back({to.find(id), entity});
    }
  }
}

}  // namespace

Mesh redistributed(const Mesh& mesh, const std::vector<int>& destinations) {
  const MeshData& from = mesh.data();
  const Migration migration(from, destinations);
  MeshData to = from.like(migration.size());
  for (Index e = 0; e < to.elements; ++e) to.ids[e][0] = migration.id(e);
  migration.migrate(from.kinds, to.kinds);
  migration.migrate(from.nodes, to.nodes);
  migration.migrate(from.alignments, to.alignments);
  migration.migrate(from.owned, to.owned);
  if (!from.turns.empty()) migration.migrate(from.turn_numbers, to.turn_numbers);
  if (from.comm.any(!from.labels.empty())) {
    to.labels.resize(to.elements);
    migration.migrate<GlobalIndex>(
        1, [&](Index e, Size) { return from.labels[e]; },
        [&](Index e, Size, GlobalIndex label) { to.labels[e] = label; });
  }
  const std::vector<Size> addresses = new_addresses(from, destinations);
  migration.migrate<Size>(
      to.owners.width(), [&](Index e, Size entity) { return addresses[from.owners[e][entity]]; },
      [&](Index e, Size entity, Size address) {
        const GhostElement owner{address / to.comm.size(), static_cast<int>(address % to.comm.size())};
        to.owners[e][entity] = owner.rank == to.comm.rank() ? to.find(owner.id) : to.add_ghost(owner);
      });
  move_groups(from, destinations, to);
  return finish(std::move(to));
}

Mesh balanced(const Mesh& mesh) {
  const Communicator& comm = mesh.communicator();
  const MeshData& data = mesh.data();
  const auto weight = [&](Index e) { return partition_weight(data.cells, data.kind(e)); };
  Size mine = 0;
  for (Index e = 0; e < data.elements; ++e) mine += weight(e);
  const Size total = comm.sum(mine), share = divide_up(total, comm.size());
  const Size allowed_excess = share / 20;  // 5%
  if (comm.max(mine) <= share + allowed_excess) return mesh;
  std::vector<int> destinations(data.elements);
  Size position = comm.sum_before(mine);
  for (const Index e : data.by_id()) {
    destinations[e] = static_cast<int>(position * comm.size() / total);
    position += weight(e);
  }
  return redistributed(mesh, destinations);
}

}  // namespace kiln::internal
