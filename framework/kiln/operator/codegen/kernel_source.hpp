#pragma once

#include "kiln/operator/launch/schedule.hpp"

namespace kiln::internal {

/// The defines and the list of types that make kernel/element/element_kernel.hpp this plan's kernel.
Source kernel_source(const KernelPlan& plan, const Schedule& schedule);

}  // namespace kiln::internal
