#pragma once

#include "kiln/operator/schedule.hpp"

namespace kiln::internal {

/// The defines and the list of types that make kernel/element_kernel.hpp this plan's kernel.
Source kernel_source(const KernelPlan& plan, const Schedule& schedule);

}  // namespace kiln::internal
