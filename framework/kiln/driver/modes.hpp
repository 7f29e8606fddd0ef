#pragma once

#include "kiln/driver/model.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln {

/// Solves F(u) = 0, and then finds as many natural modes of M u'' + F(u) = 0 about that state as the deck's `modes`
/// asks for. `inertia` is as for a SecondOrderStepper. It records the state, the `frequency` reports, and each shape as
/// a field: mode_1, mode_2 and so on. Collective.
void solve_modes(Job& job, Model& model, const Operator& f, const Operator& inertia, const Constraints& constraints);

}  // namespace kiln
