#pragma once

#include <functional>

#include "kiln/driver/model.hpp"
#include "kiln/solvers/solver.hpp"

namespace kiln::apps {

/// Moves the model's state from one time to the next. It may leave work queued on the device.
using Advance = std::function<solvers::Result(double from, double to)>;

/// The time loop of all apps: steps, history, result files, checkpoints and progress. Implicit steps give their solver,
/// whose set-up the checkpoints carry. It may throw Stopped. Collective.
void march(Job& job, Model& model, const Steps& steps, const Advance& advance, solvers::Solver* solver = nullptr);

}  // namespace kiln::apps
