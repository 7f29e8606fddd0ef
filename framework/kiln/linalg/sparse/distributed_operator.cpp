#include "kiln/linalg/sparse/distributed_operator.hpp"

#include <algorithm>

#include "kiln/kernel/loops/multigrid.hpp"
#include "kiln/linalg/exchange.hpp"
#include "kiln/linalg/sparse/sliced_matrix.hpp"

namespace kiln::internal {
namespace {

Exchange<float>::Peers peers_in(const GhostLinks::Lists& lists) {
  Exchange<float>::Peers peers;
  for (int rank = 0; rank < std::ssize(lists); ++rank) {
    if (!lists[rank].empty()) peers.push_back({rank, static_cast<Index>(lists[rank].size())});
  }
  return peers;
}

// The listed nodes' entries in a vector, one rank's after another's.
std::vector<Index> entries_in(const GhostLinks::Lists& lists, int width) {
  std::vector<Index> entries;
  for (const std::vector<Index>& nodes : lists) {
    for (const Index node : nodes) {
      for (int c = 0; c < width; ++c) entries.push_back(node * width + c);
    }
  }
  return entries;
}

class DistributedOperator : public FloatLinearOperator {
 public:
  DistributedOperator(const Runtime& runtime, const BlockMatrix& matrix, const GhostLinks& links)
      : matrix_(runtime, matrix),
        sent_(runtime.device(), entries_in(links.wanted(), matrix.width), "halo"),
        extended_(runtime, links.known() * matrix.width, "halo layer"),
        exchange_(runtime, peers_in(links.wanted()), peers_in(links.ghosts()), matrix.width) {
    const std::vector<Index> arrivals = entries_in(links.ghosts(), matrix.width);
    const Size owned = extended_.size() - std::ssize(arrivals);
    std::vector<Index> places(arrivals.size());
    for (Index place = 0; place < std::ssize(arrivals); ++place) places[arrivals[place] - owned] = place;
    received_ = {runtime.device(), places, "halo"};
  }

  void apply(const FloatVector& x, FloatVector& y) const override { matrix_.apply(with_ghosts(x), y); }
  void apply_add(const FloatVector& x, FloatVector& y) const override { matrix_.apply_add(with_ghosts(x), y); }

 private:
  const FloatVector& with_ghosts(const FloatVector& x) const {
    const Runtime& runtime = x.runtime();
    float* all = out(extended_);
    for_each(runtime, sent_.size(), kernel::Select{in(sent_), in(x), exchange_.outgoing()});
    exchange_.start();
    runtime.device().copy(all, in(x), x.size() * Size{sizeof(float)});
    exchange_.finish();
    for_each(runtime, received_.size(), kernel::Select{in(received_), exchange_.incoming(), all + x.size()});
    return extended_;
  }

  SlicedMatrix matrix_;
  Array<Index> sent_, received_;
  mutable FloatVector extended_;
  mutable Exchange<float> exchange_;
};

}  // namespace

std::shared_ptr<FloatLinearOperator> as_operator(const Runtime& runtime, const BlockMatrix& matrix,
                                                 const GhostLinks& links) {
  if (peers_in(links.wanted()).empty() && peers_in(links.ghosts()).empty())
    return std::make_shared<SlicedMatrix>(runtime, matrix);
  return std::make_shared<DistributedOperator>(runtime, matrix, links);
}

}  // namespace kiln::internal
