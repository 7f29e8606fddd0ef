#include "kiln/space/halo.hpp"

#include <limits>

#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {

Halo::Halo(const Space& space, Precision precision, Direction direction)
    : space_(space),
      precision_(precision),
      direction_(direction),
      layer_size_(std::ssize(space.shared_nodes()->layer) + space.numbering().ghosts),
      layer_(space.runtime().device().allocate(layer_size_ * space.components() * bytes_of(precision), "halo layer")),
      layer_nodes_(space.runtime().device(), space.shared_nodes()->layer, "halo"),
      shared_nodes_(space.runtime().device(), space.numbering().halo.shared, "halo"),
      exchange_(exchange_for(direction)) {
  space.runtime().device().zero(layer_.get(), layer_size_ * space.components() * bytes_of(precision));
  if (!space.turns()) return;
  std::vector<TurnedNode> turned = space.numbering().turned;
  for (TurnedNode& at : turned) at.node = space.shared_nodes()->in_layer(at.node);
  turns_ = NodeTurns(space, turned);
}

Exchange<std::byte> Halo::exchange_for(Direction direction) const {
  const HaloPlan& plan = space_.numbering().halo;
  const int width = static_cast<int>(space_.components() * bytes_of(precision_));
  auto* in_place = packs_ghosts() ? nullptr : static_cast<std::byte*>(layer_.get()) + layer_nodes_.size() * width;
  if (direction == Direction::inward) return {space_.runtime(), plan.readers, plan.owners, width, nullptr, in_place};
  return {space_.runtime(), plan.owners, plan.readers, width, in_place, nullptr};
}

NodeMoves::View Halo::ghosts() const {
  return NodeMoves(space_, precision_).block(layer_.get(), layer_nodes_.size(), layer_size_);
}

std::optional<Index> Halo::first_ghost(const Space& space, Direction direction) {
  const Size room = likely_ghosts(space.size());
  const bool fits = space.numbering().ghosts <= room && space.size() + 2 * room <= std::numeric_limits<Index>::max();
  if (!space.runtime().transport().queue || space.components() > 1 || space.turns() || !fits) return {};
  return static_cast<Index>(space.size() + (direction == Direction::inward ? room : 0));
}

void Halo::choose_place(void* values, bool has_room) {
  if (packs_ghosts()) return;
  const Size first = has_room ? first_ghost(space_, direction_).value() : layer_nodes_.size();
  std::byte* place = static_cast<std::byte*>(has_room ? values : layer_.get()) + first * bytes_of(precision_);
  ghosts_in_vector_ = has_room ? place : nullptr;
  direction_ == Direction::inward ? exchange_.use_buffers(nullptr, place) : exchange_.use_buffers(place, nullptr);
}

void Halo::pack(const void* x) {
  const NodeMoves moves(space_, precision_);
  const Size copied = ghosts_in_vector_ == nullptr ? layer_nodes_.size() : 0;
  moves.copy({shared_nodes_.size(), moves.vector(x, shared_nodes_), moves.message(exchange_.outgoing())},
             {copied, moves.vector(x, layer_nodes_), moves.block(layer_.get(), 0, layer_size_)});
}

void Halo::finish_reading() {
  const NodeMoves moves(space_, precision_);
  exchange_.finish();
  if (packs_ghosts()) moves.copy({space_.numbering().ghosts, moves.message(exchange_.incoming()), ghosts()});
  turns_.apply(precision_, layer_.get(), layer_size_);
}

void Halo::start_adding() {
  turns_.apply_transpose(precision_, layer_.get(), layer_size_);
  const NodeMoves moves(space_, precision_);
  if (packs_ghosts()) moves.copy({space_.numbering().ghosts, ghosts(), moves.message(exchange_.outgoing())});
  exchange_.start();
}

void Halo::finish_adding(void* y) {
  exchange_.finish();
  const NodeMoves moves(space_, precision_);
  if (ghosts_in_vector_ == nullptr) {
    moves.empty_layer(layer_.get(), layer_size_, layer_nodes_, exchange_.incoming(), shared_nodes_, y);
  } else {
    moves.empty_layer(ghosts_in_vector_, space_.numbering().ghosts, {}, exchange_.incoming(), shared_nodes_, y);
  }
}

}  // namespace kiln::internal
