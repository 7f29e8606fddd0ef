// The host's side of kernel/element/clearing.hpp.
#pragma once

#include "kiln/operator/launch/schedule.hpp"

namespace kiln::internal {

/// Whether the kernel is compiled so that it can zero its result.
bool may_clear(const KernelPlan& plan, const Schedule& schedule);

/// Whether it should, with this mesh and on these ranks. Otherwise the result must be zeroed before the launch.
bool should_clear(const KernelPlan& plan, const Schedule& schedule);

struct ClearingLaunch {
  kernel::Clearing clearing;  ///< Without its pointers.
  Size blocks;                ///< That a GPU needs besides those that work on elements.
};

/// For a launch on all items, with so many cells in a GPU's block.
ClearingLaunch plan_clearing(const KernelPlan& plan, const Target& target, int cells);

/// The counts of cleared chunks. Zeroing them before a launch would take 1% of its time, so launches take turns with
/// two sets, and each zeroes the other. A recorded launch cannot take turns, and has a third.
class ClearingCounts {
 public:
  ClearingCounts(const Device& device, Size most_chunks);

  /// For the launch that is queued next.
  void give_to(kernel::Clearing& clearing);
  /// Once a launch that was given `next` has been queued.
  void take_turn() { turn_ = 1 - turn_; }

 private:
  Device device_;
  int stages_ = 0, turn_ = 0;
  Array<int> counts_;
};

}  // namespace kiln::internal
