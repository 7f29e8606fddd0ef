#include "kiln/mesh/partition/element_values.hpp"

#include <algorithm>
#include <utility>

#include "kiln/core/threads.hpp"

namespace kiln::internal {
namespace {

// Elements that follow each other both on this rank and by id.
struct ElementRange {
  GlobalIndex first_element;
  Size count;
};

}  // namespace

// Each rank sums the ranges that start in its block of ids, and sends them back with the sum before each as its count.
std::vector<Size> counts_before(const MeshData& data, std::span<const Index> counts) {
  const Communicator& comm = data.comm;
  const Size block = divide_up(data.global_elements, comm.size());
  const auto starts_range = [&](Index e) { return e == 0 || data.ids[e][0] != data.ids[e - 1][0] + 1; };
  std::vector<std::vector<ElementRange>> ranges(comm.size());
  for (Index e = 0, rank = 0; e < data.elements; ++e) {
    if (starts_range(e)) {
      rank = static_cast<Index>(data.ids[e][0] / block);
      ranges[rank].push_back({data.ids[e][0], 0});
    }
    ranges[rank].back().count += counts[e];
  }
  ranges = comm.all_to_all(ranges);

  std::vector<ElementRange*> sorted;
  Size total = 0;
  for (auto& from_rank : ranges) {
    for (ElementRange& range : from_rank) total += sorted.emplace_back(&range)->count;
  }
  std::ranges::sort(sorted, {}, &ElementRange::first_element);
  Size before = comm.sum_before(total);
  for (ElementRange* range : sorted) before += std::exchange(range->count, before);
  ranges = comm.all_to_all(ranges);

  std::vector<std::size_t> taken(comm.size());
  std::vector<Size> sums;
  resize_in_parallel(sums, data.elements);
  for (Index e = 0; e < data.elements; ++e) {
    if (starts_range(e)) {
      const Size rank = data.ids[e][0] / block;
      sums[e] = ranges[rank][taken[rank]++].count;
    } else {
      sums[e] = sums[e - 1] + counts[e - 1];
    }
  }
  return sums;
}

void append_ghost_elements(const MeshData& data, std::vector<Size>& values) {
  std::vector<std::vector<Size>> messages(data.comm.size());
  for (const GhostElement& ghost : data.ghosts) messages[ghost.rank].push_back(ghost.id);
  messages = data.comm.all_to_all(messages);
  for (std::vector<Size>& message : messages) {
    for (Size& entry : message) entry = values[data.find(entry)];
  }
  messages = data.comm.all_to_all(messages);
  std::vector<std::size_t> read(data.comm.size());
  values.reserve(values.size() + data.ghosts.size());
  for (const GhostElement& ghost : data.ghosts) values.push_back(messages[ghost.rank][read[ghost.rank]++]);
}

}  // namespace kiln::internal
