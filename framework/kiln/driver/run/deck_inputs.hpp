#pragma once

#include "kiln/driver/job.hpp"

namespace kiln::internal {

/// A copy of the scope with the names of a deck's `inputs`. Their files are checked now, and read when an expression
/// first needs them. Of the job it needs only what comes before its scope. Collective.
Scope with_inputs(Scope scope, const Job& job, const DeckValue& inputs);

}  // namespace kiln::internal
