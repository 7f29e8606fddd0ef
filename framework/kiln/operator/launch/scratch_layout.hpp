// Where an item's lines lie in scratch, and which thread takes which.
//
// On a GPU the element kernel is bound by the turns that shared memory takes, and consecutive threads can be free of
// bank conflicts along only one direction. So paddings and the threads' order are searched together. Lines along z and
// x keep a regular order, since they also read device memory. Those along y are handed out by a table.
#pragma once

#include <array>
#include <compare>
#include <vector>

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
  /// `nesting` lists the directions from the innermost. Padding follows a line, a layer and all of an item's arrays.
  kernel::ScratchStrides padded(std::array<int, 3> padding, std::array<int, 3> nesting = {0, 1, 2}) const;
  kernel::ScratchStrides unpadded() const { return padded({}); }
};

/// The scratch arrays that a field takes.
int arrays_of(const FieldPlan& field, int dimension);

struct ScratchLayout {
  kernel::ScratchStrides strides;
  bool swaps_x_lines = false;
};

/// The layout with the fewest bank conflicts. Lines along x must keep their order where threads read point data, which
/// lies side by side in that order.
ScratchLayout best_layout(const Runtime& runtime, const Footprint& footprint, bool may_swap_x_lines);

/// ElementArguments::y_lines for a block of so many cells.
std::vector<int> y_line_table(const Footprint& footprint, const kernel::ScratchStrides& strides, int cells);

}  // namespace kiln::internal
