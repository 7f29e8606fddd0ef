// What `solve` does for a first derivative in time, for none and for a second. Both read the deck's `time`, record the
// results and keep checkpoints. Everything here is collective.
#pragma once

#include "kiln/driver/model.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln {

/// Solves F(u, t) = 0 at time 0 and after each step, each time from the last solution: a path of loads.
void solve_quasi_static(Job& job, Model& model, const Operator& f, const Constraints& constraints);

/// Advances M u'' + F(u, t) = 0, where `inertia` is as for a SecondOrderStepper. The model's state starts with u, u'
/// and u'', of which the last needs no first values.
void solve_second_order(Job& job, Model& model, const Operator& f, const Operator& inertia,
                        const Constraints& constraints);

}  // namespace kiln
