#pragma once

#include <cstddef>
#include <optional>

#include "kiln/linalg/exchange.hpp"
#include "kiln/space/node_moves.hpp"
#include "kiln/space/node_turns.hpp"

namespace kiln::internal {

/// The halo layer of one vector, [component][layer node], and the messages that fill or empty it. Kernels on interior
/// items run between each start and its finish. Vectors are device pointers of the given precision. The layer holds
/// values as elements see them, so this is where a vector rotates across a periodic link.
///
/// A scalar's vector may have room for its ghosts behind its own values: see with_ghost_room. Kernels then work in the
/// vector itself, and the layer lies idle.
class Halo {
 public:
  enum class Direction { inward, outward };

  Halo(const Space& space, Precision precision, Direction direction);

  kernel::Binding layer() const { return {layer_.get(), nullptr, layer_size_}; }

  /// Where the ghosts would start in a vector with room. Nothing if the space's vectors have no use for room.
  static std::optional<Index> first_ghost(const Space& space, Direction direction);
  /// Says whether the vector of the next exchanges has such room. At first none has.
  void choose_place(void* values, bool has_room);

  /// Inward: copies x to the layer, ghosts included.
  void start_reading(const void* x) {
    pack(x);
    send();
  }
  /// The same in two steps.
  void pack(const void* x);
  void send() { exchange_.start(); }
  void finish_reading();

  /// Outward: adds the layer to y, and its ghosts to their owners' y. The layer is zero at first, and afterwards.
  void start_adding();
  void finish_adding(void* y);

 private:
  /// Those of a scalar lie in the layer as they do in a message, and travel from or to there.
  bool packs_ghosts() const { return space_.components() > 1; }
  NodeMoves::View ghosts() const;
  Exchange<std::byte> exchange_for(Direction direction) const;

  Space space_;
  Precision precision_;
  Direction direction_;
  void* ghosts_in_vector_ = nullptr;
  Size layer_size_;
  std::shared_ptr<void> layer_;
  Array<Index> layer_nodes_, shared_nodes_;
  NodeTurns turns_;
  Exchange<std::byte> exchange_;
};

}  // namespace kiln::internal
