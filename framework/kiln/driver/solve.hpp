#pragma once

#include "kiln/driver/model.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln {

/// Solves F(u) = 0 for the model's unknown, or with a `time` block advances F(u, u', t) = 0 implicitly, and records the
/// results. Collective.
void solve(Job& job, Model& model, const Operator& f, const Constraints& constraints);

}  // namespace kiln
