#pragma once

#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/launch/element_kernel.hpp"

namespace kiln::internal {

/// What users are told of a kernel that applies a Jacobian.
KernelReport report_of(const ElementKernel& kernel);

}  // namespace kiln::internal
