#include "kiln/solvers/algebraic/replicated_cycle.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/linalg/loop.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {

ReplicatedCycle::ReplicatedCycle(const Jacobian& jacobian)
    : runtime_(jacobian.space().runtime()),
      gathered_(runtime_, jacobian.space().global_size(), "coarse defect"),
      defect_(like(gathered_, "coarse defect")),
      x_(like(gathered_, "coarse correction")) {
  const Space& space = jacobian.space();
  const Communicator& ranks = runtime_.communicator();
  counts_ = ranks.all_gather(std::vector<int>{static_cast<int>(space.size())});
  offsets_.resize(counts_.size());
  std::exclusive_scan(counts_.begin(), counts_.end(), offsets_.begin(), 0);

  std::vector<Index> mine;
  mine.reserve(space.size());
  for (int c = 0; c < space.components(); ++c) {
    for (const GlobalIndex node : space.node_ids()) mine.push_back(static_cast<Index>(node * space.components() + c));
  }
  if (jacobian.constraints()) {
    for (const Index entry : jacobian.constraints()->fixed()) mine[entry] = -1;
  }
  ids = Array<Index>(runtime_.device(), mine, "coarse order");

  sources = Array<Index>(runtime_.device(), space.global_size(), "coarse order");
  const std::span<Index> places = sources.write();
  std::ranges::fill(places, -1);
  for (Index place = 0; const Index id : ranks.all_gather(mine)) {
    if (id >= 0) places[id] = place;
    ++place;
  }
}

void ReplicatedCycle::run(FloatVector& defect, FloatVector& x) {
  for_each(runtime_, defect_.size(), kernel::Select{in(sources), in(gather(defect)), out(defect_)});
  whole->run(defect_, x_);
  for_each(runtime_, x.size(), kernel::Select{in(ids), in(x_), out(x)});
}

bool ReplicatedCycle::only_queues() const { return runtime_.transport().only_queues(); }

std::vector<double> ReplicatedCycle::gathered(const std::vector<double>& mine) const {
  const std::vector<double> all = runtime_.communicator().all_gather(mine);
  std::vector<double> ordered(all.size());
  std::ranges::transform(sources.read(), ordered.begin(), [&](Index place) { return place < 0 ? 0 : all[place]; });
  return ordered;
}

const FloatVector& ReplicatedCycle::gather(const FloatVector& mine) {
  if (counts_.size() == 1) return mine;  // NOLINT(bugprone-return-const-ref-from-parameter): never a temporary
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

}  // namespace kiln::internal
