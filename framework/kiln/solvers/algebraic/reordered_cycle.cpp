#include "kiln/solvers/algebraic/reordered_cycle.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/linalg/loop.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {

ReorderedCycle::ReorderedCycle(const Runtime& runtime, const std::vector<Index>& places, Size size)
    : places(runtime.device(), places, "coarse order"),
      runtime_(runtime),
      gathered_(runtime, 0),
      defect_(runtime, size, "coarse defect"),
      x_(like(defect_, "coarse correction")) {
  find_sources(places);
}

std::shared_ptr<ReorderedCycle> ReorderedCycle::gathering(const Runtime& runtime, const std::vector<Index>& places,
                                                          Size size) {
  auto cycle = std::make_shared<ReorderedCycle>(runtime, places, size);
  const Communicator& ranks = runtime.communicator();
  if (ranks.size() == 1) return cycle;
  cycle->counts_ = cycle->offsets_ = ranks.all_gather(std::vector<int>{static_cast<int>(places.size())});
  std::exclusive_scan(cycle->counts_.begin(), cycle->counts_.end(), cycle->offsets_.begin(), 0);
  cycle->gathered_ = FloatVector(runtime, size, "coarse defect");
  cycle->find_sources(ranks.all_gather(places));
  return cycle;
}

void ReorderedCycle::find_sources(const std::vector<Index>& of_all) {
  std::vector<Index> entries(defect_.size(), -1);
  for (Index entry = 0; entry < std::ssize(of_all); ++entry) {
    if (of_all[entry] >= 0) entries[of_all[entry]] = entry;
  }
  sources = {runtime_.device(), entries, "coarse order"};
}

void ReorderedCycle::run(FloatVector& defect, FloatVector& x) {
  for_each(runtime_, defect_.size(), kernel::Select{in(sources), in(gather(defect)), out(defect_)});
  inner->run(defect_, x_);
  for_each(runtime_, x.size(), kernel::Select{in(places), in(x_), out(x)});
}

const FloatVector& ReorderedCycle::gather(const FloatVector& mine) {
  if (counts_.empty()) return mine;  // NOLINT(bugprone-return-const-ref-from-parameter): never a temporary
  if (const auto& queue = runtime_.transport().queue) {
    // NCCL gathers only parts of one length. Adding the others' zeros, as integers, keeps every bit.
    gathered_.zero();
    float* all = inout(gathered_);
    runtime_.device().copy(all + offsets_[runtime_.communicator().rank()], in(mine), mine.size() * Size{sizeof(float)});
    queue->all_reduce(all, all, gathered_.size(), MessageQueue::Reduction::sum_of_int32);
    return gathered_;
  }
  const std::span<const float> values = mine.read();
  const auto region = runtime_.time("reduce");
  MPI_Allgatherv(values.data(), static_cast<int>(values.size()), MPI_FLOAT, gathered_.write().data(), counts_.data(),
                 offsets_.data(), MPI_FLOAT, runtime_.communicator().handle());
  return gathered_;
}

std::vector<Index> global_places(const Space& space) {
  std::vector<Index> places;
  places.reserve(space.size());
  for (int c = 0; c < space.components(); ++c) {
    for (const GlobalIndex node : space.node_ids()) places.push_back(static_cast<Index>(node * space.components() + c));
  }
  return places;
}

std::vector<Index> without_fixed(std::vector<Index> places, const Jacobian& jacobian) {
  if (jacobian.constraints()) {
    for (const Index entry : jacobian.constraints()->fixed()) places[entry] = -1;
  }
  return places;
}

}  // namespace kiln::internal
