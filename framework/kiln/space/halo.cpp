#include "kiln/space/halo.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::internal {
namespace {

Exchange<std::byte> exchange_for(const Space& space, Precision precision, Halo::Direction direction) {
  const HaloPlan& plan = space.numbering().halo;
  const int width = static_cast<int>(space.components() * bytes_of(precision));
  if (direction == Halo::Direction::inward) return {space.runtime(), plan.readers, plan.owners, width};
  return {space.runtime(), plan.owners, plan.readers, width};
}

// Several readers may have a ghost of one node, so each node sums its own list.
TermLists lists_of_received(const Device& device, const std::vector<Index>& shared) {
  std::vector<Index> order(shared.size()), nodes, starts, terms;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return shared[i]; });
  for (const Index i : order) {
    if (nodes.empty() || nodes.back() != shared[i]) {
      nodes.push_back(shared[i]);
      starts.push_back(static_cast<Index>(terms.size()));
    }
    terms.push_back(~i);
  }
  starts.push_back(static_cast<Index>(terms.size()));
  return {{device, nodes, "halo"}, {device, starts, "halo"}, {device, terms, "halo"}};
}

}  // namespace

Halo::Halo(const Space& space, Precision precision, Direction direction)
    : space_(space),
      precision_(precision),
      layer_size_(std::ssize(space.shared_nodes()->layer) + space.numbering().ghosts),
      exchange_(exchange_for(space, precision, direction)) {
  const Device& device = space.runtime().device();
  layer_ = device.allocate(layer_size_ * space.components() * bytes_of(precision), "halo layer");
  layer_nodes_ = {device, space.shared_nodes()->layer, "halo"};
  if (direction == Direction::inward) {
    shared_nodes_ = {device, space.numbering().halo.shared, "halo"};
  } else {
    received_ = lists_of_received(device, space.numbering().halo.shared);
  }
  if (!space.turns()) return;
  std::vector<TurnedNode> turned = space.numbering().turned;
  for (TurnedNode& at : turned) at.node = space.shared_nodes()->in_layer(at.node);
  turns_ = NodeTurns(space, turned);
}

void Halo::start_reading(const void* x) {
  const NodeMoves moves(space_, precision_);
  moves.copy(shared_nodes_.size(), moves.vector(x, shared_nodes_), moves.message(exchange_.outgoing()));
  exchange_.start();
}

void Halo::finish_reading(const void* x) {
  const NodeMoves moves(space_, precision_);
  moves.copy(layer_nodes_.size(), moves.vector(x, layer_nodes_), moves.block(layer_.get(), 0, layer_size_));
  exchange_.finish();
  moves.copy(space_.numbering().ghosts, moves.message(exchange_.incoming()),
             moves.block(layer_.get(), layer_nodes_.size(), layer_size_));
  turns_.apply(precision_, layer_.get(), layer_size_);
}

void Halo::clear() {
  space_.runtime().device().zero(layer_.get(), layer_size_ * space_.components() * bytes_of(precision_));
}

void Halo::start_adding(void* y) {
  turns_.apply_transpose(precision_, layer_.get(), layer_size_);
  const NodeMoves moves(space_, precision_);
  moves.copy(space_.numbering().ghosts, moves.block(layer_.get(), layer_nodes_.size(), layer_size_),
             moves.message(exchange_.outgoing()));
  exchange_.start();
  moves.add(layer_nodes_.size(), moves.block(layer_.get(), 0, layer_size_), moves.vector(y, layer_nodes_));
}

void Halo::finish_adding(void* y) {
  const NodeMoves moves(space_, precision_);
  exchange_.finish();
  moves.add_lists(received_, y, exchange_.incoming());
}

}  // namespace kiln::internal
