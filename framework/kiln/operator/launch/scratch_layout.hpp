// Where an item's lines lie in scratch, and which thread takes which.
//
// On a GPU the element kernel is bound by the turns that shared memory takes, and consecutive threads can be free of
// bank conflicts along only one direction. So paddings and the threads' order are searched together.
#pragma once

#include <array>
#include <compare>

#include "kiln/kernel/element/element_arguments.hpp"
#include "kiln/operator/codegen/kernel_plan.hpp"

namespace kiln::internal {

/// The sizes of a plan that decide its scratch. On a cell that is no product, DenseLayout has the nodes and the
/// scratch.
struct Footprint {
  std::array<int, 3> points{};
  std::array<int, 3> nodes{1, 1, 1};  ///< The most of any field.
  int arrays = 1;                     ///< In scratch, for one item.
  int number_bytes;

  explicit Footprint(const KernelPlan& plan);
  auto operator<=>(const Footprint&) const = default;

  int lines() const { return points[1] * points[2]; }
  int scratch_numbers() const { return unpadded().slot; }
  kernel::ScratchStrides padded(int in_row, int in_plane, int in_slot) const;
  kernel::ScratchStrides unpadded() const { return padded(0, 0, 0); }
};

/// The scratch arrays that a field takes.
int arrays_of(const FieldPlan& field, int dimension);

struct ScratchLayout {
  kernel::ScratchStrides strides;
  bool swaps_y_lines = false, swaps_x_lines = false;
};

/// The layout with the fewest bank conflicts. Lines along x must keep their order where threads read point data, which
/// lies side by side in that order.
ScratchLayout best_layout(const Runtime& runtime, const Footprint& footprint, bool may_swap_x_lines);

}  // namespace kiln::internal
