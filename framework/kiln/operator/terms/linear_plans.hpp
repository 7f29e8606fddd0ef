// The plans of the kernels that apply a term's derivative.
#pragma once

#include "kiln/operator/terms/tangent.hpp"

namespace kiln::internal {

/// Evaluates the QFunction on dual numbers. With copies above 1, each component of a separable term is an item.
KernelPlan recomputing_plan(const Linearization& at, Ports& ports, Precision precision, int copies);

/// The same for a nonlinear term, but it reads u at the points from a KeptState, and so applies the basis only to x.
KernelPlan kept_state_plan(const Linearization& at, Ports& ports, Precision precision);

/// Multiplies by a stored tangent of this pattern, which has at least one number. It has no physics.
KernelPlan stored_plan(const Term& term, const TangentPattern& pattern, Ports& ports, Precision precision, int copies);

}  // namespace kiln::internal
