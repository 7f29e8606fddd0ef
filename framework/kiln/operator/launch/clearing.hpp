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

}  // namespace kiln::internal
